# @package _global_
# How the bundled `default` model is trained.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta
  - override /stages: cpu
  - _self_

for_task: clusters
encoder:
  segment_length: 512
  trained_layers: 4
  dropout: 0.1
  attention_dropout: 0
  speaker_names: true
  standardise: true
model:
  network:
    boundary_size: 192
    hidden_size: 192
    features: [speaker, distance, sentence_distance, same_words, overlap] # raw text has no genre
stages:
  warm_up: {encoder_lr: 1.5e-4}
  joint:
    epochs: 11
    other_corpora: {litbank: 0.3}
    encoder_lr: 1.5e-4
  finish: # on OntoGUM alone, whose scheme the model is to follow
    epochs: 3
    max_segments: 3
    encoder_lr: 7.0e-5
    task_lr: 5.0e-4
    losses: ${model.losses.joint}
