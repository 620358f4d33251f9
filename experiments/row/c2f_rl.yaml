# @package _global_
defaults:
  - override /model: c2f_rl
  - _self_
defining_overrides: [encoder=lstm]
label: c2f_rl on the LSTM
