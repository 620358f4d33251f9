# @package _global_
# Joint training from the first step.
stages: {warm_up: {epochs: 0}}
label: ${model.name} without warm-up
