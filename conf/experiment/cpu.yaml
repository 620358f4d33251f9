# @package _global_
# The best recipe for a laptop: most of the encoder is frozen and cached, and the head is small.
defaults:
  - override /small_head@model: ${model}
  - override /encoder: roberta
  - override /stages: cpu
  - _self_

for_task: clusters
encoder:
  segment_length: 512
  dropped_layers: 2
  trained_layers: 2
  dropout: 0.05
  attention_dropout: 0
  speaker_names: true
  standardise: true
