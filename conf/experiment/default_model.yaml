# @package _global_
# `default`: one run from roberta-base, on gold labels and a teacher's, whose vectors it imitates.
# docs/models.md says where its inputs come from.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta
  - override /stages: cpu
  - override /callbacks: int8
  - _self_

for_task: clusters
teacher: runs/teachers/large
english_rules: true
encoder:
  segment_length: 384
  dropped_layers: 3
  trained_layers: 9
  dropout: 0.05
  attention_dropout: 0
  speaker_names: true
  standardise: true
  lora: {rank: 48}
model:
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 384}
  network:
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    recovery_ratio: 0
    content_scoring: true
    min_spans: 16
    span_ratio: 0.27
    features: [speaker, distance, sentence_distance, same_words, overlap] # raw text has no genre
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0, cluster: 0, soft_cluster: 1, invariance: 0.6, all_links: 0.3, imitation: 0.5}
stages:
  warm_up: {encoder_lr: 3.0e-4}
  joint:
    epochs: 5
    max_segments: null
    encoder_lr: 3.0e-4
    task_lr: 8.0e-4
    other_corpora: {litbank: 0.3, gap: 0.04}
    swapped: {gender: 0.7, names: 0.7}
    anonymised: {gap: 0.6}
    unlabelled: [gap, gap, tne, novels, runs/masc.jsonl] # twice, as no other text is Wikipedia's
    unlabelled_words: 450000
    unlabelled_joined: 1500
    unlabelled_swapped: {gender: 0.4}
