# @package _global_
defaults: [as_printed, bert, _self_]
label: ${model.name} as printed, on BERT
