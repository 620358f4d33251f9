# @package _global_
# `large`: one run from roberta-large, on gold labels and those of an earlier model of its size.
defaults:
  - english
  - override /encoder: roberta_large
  - _self_

encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 20
  dropout: 0.1
  lora: {rank: 32}
model:
  reading: {hidden_size: 512}
  network: {boundary_size: 192, hidden_size: 192, span_ratio: 0.3}
stages:
  warm_up: {encoder_lr: 2.5e-4}
  joint: {epochs: 6, encoder_lr: 3.5e-4, unlabelled_words: 100000}
