# @package _global_
# Our best system for LitBank: twenty layers of roberta-large under LoRA, on whole documents.
defaults:
  - override /data: litbank
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta_large
  - override /stages: cpu
  - override /callbacks: [int8, plain_attention]
  - _self_

for_task: clusters
link_bias: [-1.5, -1, -0.5, 0, 0.5, 1]
singleton_bias: [-0.5, 0, 0.5, 1]
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 20
  dropout: 0.1
  attention_dropout: 0
  speaker_names: true
  standardise: true
  lora: {rank: 32}
model:
  network:
    boundary_size: 192
    hidden_size: 192
    span_ratio: 0.25
    max_antecedents: 50
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    recovery_ratio: 0
    content_scoring: true
    features: [speaker, distance, sentence_distance, same_words, overlap]
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0}
stages:
  joint:
    epochs: 10
    max_segments: null
    encoder_lr: 2.5e-4
    task_lr: 7.0e-4
    swapped: {gender: 0.5, names: 0.5}
