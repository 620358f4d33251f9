# E2E-Coref, at the sizes of Lee et al. (2017).
name: e2e
module: spanlink.training.ClusteringModule
linker: E2E
task: clusters
recipe: ${data.recipe}
overrides: [encoder=lstm] # these beat the recipe, and yours beat these
singletons: null # whether to predict one-mention entities. null: if the corpus marks them

network:
  pair_scorer: feed_forward # or biaffine
  span_size: null # project span vectors to this size. null: keep them whole, as published
  hidden_size: 150
  n_layers: 2 # hidden ones, in the span scorer and in the pair scorer
  feature_size: 20
  max_width: 10 # in words
  span_ratio: 0.4 # spans kept per word
  max_antecedents: 250 # the nearest
  features: [speaker, genre, distance]
  dropout: 0.2

losses: # weights, by stage. The published training has no warm-up
  warm_up: {detection: 1.0}
  joint: {cluster: 1.0}
