# @package _global_
# For comparing many systems on a CPU: a small head on frozen features, for three epochs.
defaults:
  - override /small_head@model: ${model}
  - override /encoder: roberta
  - override /stages: cpu
  - _self_

for_task: clusters
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 0
  dropout: 0.1
  attention_dropout: 0
  speaker_names: true
  standardise: true
stages:
  joint: {epochs: 3, max_segments: 1}
