# @package _global_
defaults:
  - override /model: entity_equalization
  - override /encoder: bert
  - _self_
label: entity_equalization on BERT
