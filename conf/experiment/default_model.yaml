# @package _global_
# `default`: one run from roberta-base, on gold labels and those of two earlier models.
defaults:
  - english
  - _self_

link_bias: [-1.5, -1, -0.5, 0, 0.5, 1, 1.5]
encoder:
  segment_length: 384
  dropped_layers: 3
  trained_layers: 9
  dropout: 0
model:
  reading: {hidden_size: 384}
stages:
  warm_up: {encoder_lr: 4.0e-4}
  joint:
    max_segments: 3
    encoder_lr: 4.0e-4
    other_corpora: {litbank: 0.5, gap: 0.05}
    swapped: {gender: 1, names: 1}
    anonymised: {gap: 0.4}
    unlabelled_words: 100000
  whole:
    fraction: 0.75
    other_corpora: {litbank: 0.15, gap: 0.1}
    swapped: {gender: 0.3, names: 0.3}
    anonymised: {gap: 0.4}
    unlabelled_words: ${stages.joint.unlabelled_words}
