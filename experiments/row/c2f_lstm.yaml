# @package _global_
defaults:
  - override /model: c2f
  - _self_
defining_overrides: [encoder=lstm]
label: c2f on the LSTM
