# @package _global_
defaults: [as_printed, no_singleton_pruning, _self_]
label: ${model.name} as printed, without singleton pruning
