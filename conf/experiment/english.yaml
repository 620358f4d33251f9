# @package _global_
# What the recipes of `default` and `large` share. docs/models.md says where their inputs come from.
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
calibrate: true
english_rules: true
encoder:
  attention_dropout: 0
  speaker_names: true
  standardise: true
  lora: {rank: 32}
model:
  reads: [tags, trees, mentions, genders, empty]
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
  joint:
    epochs: 2
    random_crops: true
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.4}
  whole:
    epochs: 1
    encoder_lr: 2.5e-4
    task_lr: 5.0e-4
    unlabelled: ${stages.joint.unlabelled}
    unlabelled_joined: ${stages.joint.unlabelled_joined}
    unlabelled_swapped: {gender: 0.3}
    losses: ${model.losses.joint}
