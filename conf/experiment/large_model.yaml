# @package _global_
# `large`: the recipe of `default`, on twenty layers of roberta-large and with less of a teacher's text.
defaults:
  - default_model
  - override /encoder: roberta_large
  - override /callbacks: [int8, plain_attention]
  - _self_

link_bias: [0, 0.5] # below 0, the pronouns of short texts stay unlinked
merge_bias: [0, 0.25, 0.5, 0.75]
linker_share: [0.3, 0.5, 0.8]
merger: {borrowed_from: default}
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 20
  dropout: 0.05
model:
  reading: {hidden_size: 512}
  network: {boundary_size: 192, hidden_size: 192, span_ratio: 0.3}
stages:
  warm_up: {encoder_lr: 2.5e-4}
  joint:
    max_segments: 2
    encoder_lr: 2.5e-4
    other_corpora: {litbank: 0.4}
    anonymised: {gap: 0.3}
    swapped: {gender: 0.5, names: 0.5}
    unlabelled_words: 50000
  whole:
    fraction: 1
    encoder_lr: 1.2e-4
    other_corpora: {litbank: 0.1, gap: 0.05}
    swapped: {gender: 0, names: 0}
    anonymised: {gap: 0.15}
    unlabelled_words: 10000
