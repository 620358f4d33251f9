# @package _global_
# Our best system for GUM: the top four layers of `large`, its linker and its reading heads, fine-tuned.
defaults:
  - override /data: gum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta_large
  - override /stages: cpu
  - override /callbacks: [int8, plain_attention]
  - _self_

for_task: clusters
weights_from: large # not init_from, which would train all layers, and keep a merger for OntoNotes
link_bias: [-1, -0.5, 0, 0.5, 1]
scoring: {match: head, singletons: false}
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
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 512}
  network:
    boundary_size: 192
    hidden_size: 192
    span_ratio: 0.4 # GUM marks every noun phrase
    max_antecedents: 50
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    features: [speaker, distance, sentence_distance, same_words, overlap]
  losses: {joint: {boundary: 0}} # `large` was trained without it
stages:
  warm_up: {epochs: 0}
  joint: {epochs: 2, max_segments: 2, random_crops: true, encoder_lr: 3.0e-4, task_lr: 7.0e-4}
  whole: # a piece holds no far pairs, and so cannot teach which of them to keep apart
    epochs: 2
    max_segments: null
    encoder_lr: 2.0e-4
    task_lr: 4.0e-4
    losses: ${model.losses.joint}
