# @package _global_
# Table 4, "w/o Refining representation": L = 0.
model: {network: {refinement_layers: 0}}
