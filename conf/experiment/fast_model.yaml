# @package _global_
# A model like `fast`, as a student of `default`.
# A corpus's name stands for its training split.
defaults: [distil, _self_]

calibrate: true
english_rules: true
model:
  network:
    alignment_scale: null
    max_antecedents: 20
    recovery_ratio: 0
    refinement_layers: 0
    singleton_weight: 0
    content_scoring: true
    min_spans: 16
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0}
stages:
  joint:
    unlabelled: [litbank]
