# @package _global_
defaults:
  - override /model: c2f
  - override /encoder: lstm
  - _self_
label: c2f on the LSTM
