# @package _global_
# A link must beat the dummy by its own score.
link_bias: null
label: ${model.name} without a link bias
