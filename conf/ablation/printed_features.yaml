# @package _global_
# No features for sentence distance, shared words or overlap.
model: {network: {features: [speaker, genre, distance]}}
label: ${model.name} with the printed features
