# Mention Boundary Alignment. Equation numbers are the paper's.
name: mba
module: spanlink.training.MBAModule
linker: null # a built-in or registered network with these settings. null: MBA
task: clusters
recipe: ${data.recipe}
singletons: null # whether to predict one-mention entities. null: if the corpus marks them

network:
  boundary_size: null # d, of head and tail vectors (Eq. 1). null: the encoder's size
  hidden_size: 512 # of the networks in Eq. 5 and 9
  feature_size: 20
  max_width: 30 # Q, in words
  span_ratio: 0.4 # λ: spans kept per word
  min_spans: 0 # kept however short the text, since a sentence may be dense with mentions
  max_antecedents: 50 # candidates that Eq. 9 scores for each span
  refinement_layers: 2 # L (Eq. 3)
  neighbours: 5 # K
  gate_bias: -2.0 # where that of β starts (Eq. 3). The lower, the less refinement changes at first
  alignment_offset: true # add a learned constant to Eq. 2
  alignment_scale: 0.25 # where the learned weights of H and T in Eq. 8 start. null: both stay 1
  singleton_weight: 0.1 # γ (Eq. 6)
  recovery_ratio: 0.02 # pruned spans brought back, per word
  rescoring: true # Eq. 9
  product_term: true # give Eq. 9 the product of its two vectors too
  distance_prior: true # add a learned score for distance to Eq. 8
  content_scoring: false # compare the words inside two spans too
  biaffine_spans: false # score a span by its two ends in place of Eq. 5, which takes far less work
  features: [speaker, genre, distance]
  dropout: 0.3

losses: # weights, by stage
  warm_up: {alignment: 1.0, boundary: 1.0, detection: 1.0}
  joint: {cluster: 1.0, coarse: 1.0, boundary: 0.5, detection: 0.5}
