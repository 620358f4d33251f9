# @package _global_
defaults:
  - override /model: entity_equalization
  - _self_
defining_overrides: [encoder=bert, 'encoder.name=\${bert}']
label: entity_equalization on BERT
