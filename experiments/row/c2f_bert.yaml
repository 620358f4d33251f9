# @package _global_
defaults:
  - override /model: c2f
  - override /encoder: bert
  - _self_
label: c2f on BERT
