# The name that one of the encoder's heads attends to most.
defaults: [base, _self_]
name: attention_heuristic
module: spanlink.training.AttentionHeuristicModule
recipe: untrained
head: null # [layer, head], counted from 0. null: the most accurate on dev
