# @package _global_
# What the recipes of `default` and `large` share. docs/models.md says where their inputs come from.
defaults:
  - override /data: ontogum
  - override /model: mba
  - override /small_head@model: mba
  - override /encoder: roberta
  - override /stages: cpu
  - override /callbacks: [int8, plain_attention]
  - _self_

for_task: clusters
link_bias: [0, 0.5] # below 0, the pronouns of short texts stay unlinked
merge_bias: [0, 0.25, 0.5, 0.75]
merger: {borrowed_from: default}
calibrate: true
english_rules: true
encoder:
  attention_dropout: 0
  speaker_names: true
  standardise: true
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
    anonymised: {gap: 0.3}
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.4}
