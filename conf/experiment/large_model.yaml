# @package _global_
# `large`: the recipe of `default`, on twenty layers of roberta-large and with more weight on gold labels.
defaults:
  - default_model
  - override /encoder: roberta_large
  - override /callbacks: [int8, plain_attention]
  - _self_

encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 20
  dropout: 0.1
  lora: {rank: 32}
model:
  reading: {hidden_size: 512}
  network: {boundary_size: 192, hidden_size: 192, span_ratio: 0.3, max_antecedents: 50}
  losses: {joint: {imitation: 0}}
stages:
  warm_up: {encoder_lr: 2.0e-4}
  joint:
    encoder_lr: 2.0e-4
    task_lr: 7.0e-4
    swapped: {gender: 1, names: 1}
    unlabelled: [gap, tne, novels, runs/masc.jsonl]
    unlabelled_words: 200000
