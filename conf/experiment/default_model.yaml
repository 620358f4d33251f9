# @package _global_
# `default`: one run from roberta-base, on gold labels and a teacher's.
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
teacher: [runs/teachers/large, runs/teachers/default]
link_bias: [-1.5, -1, -0.5, 0, 0.5, 1, 1.5]
calibrate: true
english_rules: true
encoder:
  segment_length: 384
  dropped_layers: 3
  trained_layers: 9
  dropout: 0
  attention_dropout: 0
  speaker_names: true
  standardise: true
  lora: {rank: 32}
model:
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 384}
  network:
    alignment_scale: null
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    min_spans: 16
    features: [speaker, distance, sentence_distance, same_words, overlap] # raw text has no genre
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0, cluster: 0, soft_cluster: 1, invariance: 0.6, all_links: 0.3}
stages:
  warm_up: {encoder_lr: 4.0e-4}
  joint:
    epochs: 2
    max_segments: 3
    random_crops: true
    encoder_lr: 4.0e-4
    other_corpora: {litbank: 0.5, gap: 0.05}
    swapped: {gender: 1, names: 1}
    anonymised: {gap: 0.4}
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_words: 100000
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.4}
  whole:
    epochs: 1
    fraction: 0.75
    encoder_lr: 2.5e-4
    task_lr: 5.0e-4
    other_corpora: {litbank: 0.15, gap: 0.1}
    swapped: {gender: 0.3, names: 0.3}
    anonymised: {gap: 0.4}
    unlabelled: ${stages.joint.unlabelled}
    unlabelled_words: ${stages.joint.unlabelled_words}
    unlabelled_joined: ${stages.joint.unlabelled_joined}
    unlabelled_swapped: {gender: 0.3}
    losses: ${model.losses.joint}
