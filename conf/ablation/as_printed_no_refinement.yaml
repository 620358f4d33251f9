# @package _global_
defaults: [as_printed, no_refinement, _self_]
label: ${model.name} as printed, without refinement
