# @package _global_
# No speakers' names in the text, and word vectors as the encoder gives them.
encoder: {speaker_names: false, standardise: false}
label: ${model.name} with the printed input
