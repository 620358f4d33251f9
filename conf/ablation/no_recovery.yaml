# @package _global_
# Pruned mentions stay pruned.
model: {network: {recovery_ratio: 0}}
label: ${model.name} without recovery
