# @package _global_
# `default`: one run from roberta-base, on gold labels and those of `large`, whose vectors it imitates.
defaults:
  - english
  - override /optimizer: soap
  - _self_

teacher: large
linker_share: [0.3, 0.5]
optimizer: {steps_per_turn: 80}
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
    warm_up: {imitation: 3}
    joint: {imitation: 3}
stages:
  warm_up: {encoder_lr: 4.0e-4}
  joint:
    epochs: 7
    fraction: 0.3
    max_segments: null
    encoder_lr: 5.0e-4
    other_corpora: {litbank: 0.3, gap: 0.1}
    swapped: {gender: 0.6, names: 0.6}
    unlabelled_words: 220000
  last:
    epochs: 1
    fraction: 0.1
    encoder_lr: 1.0e-4
    task_lr: 4.0e-4
    other_corpora: {gap: 0.01}
    swapped: {gender: 0.15, names: 0.15}
    anonymised: {gap: 0.6}
    unlabelled: ${stages.joint.unlabelled}
    unlabelled_words: ${stages.joint.unlabelled_words}
    unlabelled_joined: ${stages.joint.unlabelled_joined}
    unlabelled_swapped: ${stages.joint.unlabelled_swapped}
    losses: ${model.losses.joint}
