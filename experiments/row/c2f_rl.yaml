# @package _global_
defaults:
  - override /model: c2f_rl
  - override /encoder: lstm
  - _self_
label: c2f_rl on the LSTM
