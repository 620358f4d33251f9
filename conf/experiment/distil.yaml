# @package _global_
# A MiniLM student of the bundled model. Give it text with stages.joint.unlabelled=[FOLDER].
defaults:
  - override /data: ontogum
  - override /small_head@model: ${model}
  - override /encoder: minilm_l12
  - override /stages: cpu
  - _self_

for_task: clusters
teacher: default
encoder:
  segment_length: 384
  dropped_layers: 4 # these eight layers know more of each word than the six-layer model does
  trained_layers: 5
  dropout: 0
  attention_dropout: 0
  speaker_names: true
  standardise: true
model:
  network:
    features: [speaker, distance, sentence_distance, same_words, overlap]
    dropout: 0.1
  losses:
    warm_up: {imitation: 2.0}
    joint: {imitation: 2.0}
stages:
  warm_up: {max_segments: 2, encoder_lr: 3.0e-4}
  joint: {epochs: 6, max_segments: 3, encoder_lr: 3.0e-4}
