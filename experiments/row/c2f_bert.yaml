# @package _global_
defaults:
  - override /model: c2f
  - _self_
defining_overrides: [encoder=bert, 'encoder.name=\${bert}']
label: c2f on BERT
