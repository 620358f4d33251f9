# @package _global_
defaults: [as_printed, no_recovery, _self_]
label: ${model.name} as printed, without recovery
