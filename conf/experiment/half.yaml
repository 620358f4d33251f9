# @package _global_
# A linker that has read only half of OntoGUM, so that its errors on the rest can teach a merger.
defaults:
  - reading
  - override /encoder: roberta
  - override /callbacks: int8
  - _self_

data: {half: 0}
encoder:
  dropped_layers: 3
  trained_layers: 9
  dropout: 0.05
  lora: {rank: 16}
stages:
  joint: {epochs: 6, max_segments: null, encoder_lr: 4.0e-4, swapped: {gender: 0.5, names: 0.5}}
