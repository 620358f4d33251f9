# A network that scores each pair of the pronoun and a name.
defaults: [base, _self_]
name: mention_scorer
module: spanlink.training.MentionScorerModule
recipe: pronouns
attention_features: null # an encoder whose heads' attention to each name is a further feature

network:
  hidden_sizes: [1000, 500, 500]
  context: true # vectors of the words around each mention, of its sentence and of the text
  product_term: false # the product of the two mentions' first vectors
  dropout: 0.2
