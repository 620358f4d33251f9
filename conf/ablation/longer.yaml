# @package _global_
# As many epochs as C2F-Coref has in experiment=tables, for a verdict on the two.
stages: {joint: {epochs: 14}}
label: ${model.name} for 14 epochs
