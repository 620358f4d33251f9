# @package _global_
# `fast`: one run from a pruned MiniLM, on gold labels and a teacher's, whose vectors it imitates.
# docs/models.md says where its inputs come from.
defaults:
  - distil
  - override /model: mba
  - override /small_head@model: mba
  - override /optimizer: soap
  - override /callbacks: plain_attention
  - _self_

teacher: runs/teachers/large
link_bias: [0, 0.5] # below 0, the pronouns of short texts stay unlinked
merge_bias: [0, 0.25, 0.5, 0.75]
linker_share: [0.3, 0.5]
calibrate: true
english_rules: true
merger: {borrowed_from: runs/teachers/default}
pruning: {by: runs/teachers/fast, heads: 0.5, neurons: 0.5}
optimizer: {steps_per_turn: 80}
encoder:
  dropped_layers: 6
  trained_layers: 6
  frozen_embeddings: true # or they would be most of the compact folder
model:
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 192}
  network:
    alignment_scale: null
    boundary_size: 96
    hidden_size: 96
    feature_size: 12
    max_antecedents: 20
    recovery_ratio: 0
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    biaffine_spans: true
    min_spans: 16
  losses:
    warm_up: {boundary: 0, imitation: 8}
    joint: {boundary: 0, cluster: 0, soft_cluster: 1, invariance: 0.6, imitation: 8}
stages:
  joint:
    epochs: 7
    fraction: 0.4
    batch_size: 4
    max_segments: null
    encoder_lr: 8.0e-4
    task_lr: 2.0e-3
    other_corpora: {gap: 0.1}
    swapped: {gender: 0.4, names: 0.4}
    anonymised: {gap: 0.3}
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.4}
