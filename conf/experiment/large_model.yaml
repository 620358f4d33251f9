# @package _global_
# A model like `large`, from gold labels alone. It wants the lora extra.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta_large
  - override /stages: cpu
  - _self_

for_task: clusters
link_bias: [-0.5, 0, 0.5, 1]
calibrate: true
english_rules: true
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 4
  dropout: 0.05
  attention_dropout: 0
  speaker_names: true
  standardise: true
  lora: {rank: 32}
model:
  network:
    boundary_size: 192
    hidden_size: 192
    span_ratio: 0.3
    content_scoring: true
    min_spans: 16
    features: [speaker, distance, sentence_distance, same_words, overlap] # raw text has no genre
stages:
  warm_up: {random_crops: true, encoder_lr: 4.0e-4}
  joint:
    epochs: 4
    max_segments: null
    encoder_lr: 4.0e-4
    other_corpora: {gum: 0.5, litbank: 0.25, gap: 0.1}
    swapped: {gender: 0.3, names: 0.3}
