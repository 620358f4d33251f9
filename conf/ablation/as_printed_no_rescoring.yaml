# @package _global_
defaults: [as_printed, no_rescoring, _self_]
label: ${model.name} as printed, without rescoring
