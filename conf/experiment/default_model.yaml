# @package _global_
# `default`: one run from a pruned roberta-base, on gold labels and those of `large`, whose vectors it imitates.
defaults:
  - english
  - _self_

teacher: large
pruning: {by: runs/teachers/default, heads: 0.75, neurons: 0.8}
encoder:
  segment_length: 384
  dropped_layers: 3
  trained_layers: 9
  dropout: 0
  lora: {rank: 48}
model:
  reading: {hidden_size: 384}
  network: {biaffine_spans: true, recovery_ratio: 0, span_ratio: 0.27}
  losses:
    warm_up: {imitation: 1}
    joint: {imitation: 1}
stages:
  warm_up: {encoder_lr: 4.0e-4}
  joint:
    epochs: 5
    max_segments: null
    encoder_lr: 4.0e-4
    other_corpora: {litbank: 0.3, gap: 0.05}
    swapped: {gender: 0.5, names: 0.5}
    anonymised: {gap: 0.4}
    unlabelled_words: 220000
