# @package _global_
# Table 4, "w/o Pruning singleton": γ = 0.
model: {network: {singleton_weight: 0}}
label: ${model.name} without singleton pruning
