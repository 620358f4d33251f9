# @package _global_
# A model like `default`, from OntoGUM's labels alone.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta
  - override /stages: cpu
  - _self_

for_task: clusters
calibrate: true
english_rules: true
encoder:
  segment_length: 512
  dropped_layers: 2
  trained_layers: 3
  dropout: 0.05
  attention_dropout: 0
  speaker_names: true
  standardise: true
model:
  network:
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    min_spans: 16
    features: [speaker, distance, sentence_distance, same_words, overlap] # raw text has no genre
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0}
stages:
  warm_up: {encoder_lr: 1.5e-4}
  joint: {epochs: 8, max_segments: null, encoder_lr: 1.5e-4}
