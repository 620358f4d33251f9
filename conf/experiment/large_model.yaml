# @package _global_
# `large`: one run from roberta-large, on gold labels and those of two earlier models.
defaults:
  - english
  - override /encoder: roberta_large
  - _self_

teacher: [runs/teachers/large, runs/teachers/default]
linker_share: [0.3, 0.5, 0.8]
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 20
  dropout: 0.05
  lora: {rank: 32}
model:
  reading: {hidden_size: 512}
  network: {boundary_size: 192, hidden_size: 192, span_ratio: 0.3}
stages:
  warm_up: {encoder_lr: 2.5e-4}
  joint:
    epochs: 2
    max_segments: 2
    random_crops: true
    encoder_lr: 2.5e-4
    other_corpora: {litbank: 0.4, gap: 0.05}
    swapped: {gender: 0.5, names: 0.5}
    unlabelled_words: 50000
  whole:
    epochs: 1
    fraction: 1
    encoder_lr: 1.2e-4
    task_lr: 5.0e-4
    other_corpora: {litbank: 0.1, gap: 0.05}
    swapped: {gender: 0, names: 0}
    anonymised: {gap: 0.15}
    unlabelled: ${stages.joint.unlabelled}
    unlabelled_words: 10000
    unlabelled_joined: ${stages.joint.unlabelled_joined}
    unlabelled_swapped: {gender: 0.3}
    losses: ${model.losses.joint}
