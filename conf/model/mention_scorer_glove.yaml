# The mention scorer on vectors that ignore context.
defaults: [mention_scorer, _self_]
name: mention_scorer_glove
module: spanlink.training.StaticMentionScorerModule
vectors: null # a text file in GloVe's format. null: the encoder's input embeddings
