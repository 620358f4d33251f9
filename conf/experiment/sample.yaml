# @package _global_
# A minute's training, to see that everything works.
defaults:
  - override /small_head@model: ${model}
  - override /encoder: minilm
  - override /stages: sample
  - _self_

for_task: clusters
encoder:
  trained_layers: 3
  attention_dropout: 0
  speaker_names: true
  standardise: true
model:
  network:
    span_ratio: 0.4 # the sample is dense with mentions
