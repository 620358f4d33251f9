# @package _global_
# `fast`: one run from a pruned MiniLM, on gold labels and those of `large`, whose vectors it imitates.
# docs/models.md says where its inputs come from.
defaults:
  - distil
  - override /model: mba
  - override /small_head@model: mba
  - override /callbacks: plain_attention
  - _self_

teacher: large
link_bias: [0, 0.5] # below 0, the pronouns of short texts stay unlinked
merge_bias: [0, 0.25, 0.5, 0.75]
linker_share: [0, 0.3, 0.5]
calibrate: true
english_rules: true
merger: {borrowed_from: default}
pruning: {by: runs/teachers/fast, heads: 0.5, neurons: 0.5}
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
    warm_up: {boundary: 0}
    joint: {boundary: 0, cluster: 0, soft_cluster: 1, invariance: 0.6}
stages:
  joint:
    epochs: 6
    random_crops: true
    other_corpora: {gap: 0.05}
    anonymised: {gap: 0.4}
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_words: 160000
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.4}
  whole:
    epochs: 1
    encoder_lr: 1.5e-4
    task_lr: 5.0e-4
    other_corpora: ${stages.joint.other_corpora}
    anonymised: ${stages.joint.anonymised}
    unlabelled: ${stages.joint.unlabelled}
    unlabelled_words: ${stages.joint.unlabelled_words}
    unlabelled_joined: ${stages.joint.unlabelled_joined}
    unlabelled_swapped: ${stages.joint.unlabelled_swapped}
    losses: ${model.losses.joint}
