# @package _global_
# Table 4, "w/o Refining representation": L = 0.
model: {network: {refinement_layers: 0}}
label: ${model.name} without refinement
