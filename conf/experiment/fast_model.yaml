# @package _global_
# How the bundled `fast` model is trained. A corpus's name stands for its training split.
defaults: [distil, _self_]

model:
  network:
    max_antecedents: 20
    recovery_ratio: 0
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    min_spans: 16
stages:
  joint:
    unlabelled: [litbank]
