# @package _global_
# A short run on a small encoder, to compare choices of `model.reads`.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: minilm_l12
  - override /stages: cpu
  - _self_

for_task: clusters
link_bias: [-0.5, 0, 0.5, 1, 1.5, 2, 2.5]
encoder:
  dropped_layers: 4
  trained_layers: 6
  dropout: 0
  attention_dropout: 0
  speaker_names: true
  standardise: true
model:
  reads: [tags, trees, mentions, genders, empty]
  network:
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    min_spans: 16
    features: [speaker, distance, sentence_distance, same_words, overlap]
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0}
stages:
  warm_up: {encoder_lr: 3.0e-4}
  joint: {epochs: 4, encoder_lr: 3.0e-4}
