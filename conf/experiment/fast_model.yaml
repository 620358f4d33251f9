# @package _global_
# `fast`: one run from a pruned MiniLM, on gold labels and those of `large`, whose vectors it imitates.
# docs/models.md says where its inputs come from.
defaults:
  - distil
  - override /model: mba
  - override /small_head@model: mba
  - override /callbacks: plain_attention
  - _self_

teacher: runs/teachers/large
english_rules: true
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
    epochs: 8
    max_segments: null
    other_corpora: {gap: 0.04}
    swapped: {gender: 0.3, names: 0.3}
    anonymised: {gap: 0.5}
    unlabelled: [gap, gap, tne, novels, runs/masc.jsonl] # twice, as no other text is Wikipedia's
    unlabelled_joined: 1500
    unlabelled_swapped: {gender: 0.4}
