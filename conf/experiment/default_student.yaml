# @package _global_
# How `default_v2` is trained, from which `default_debiased` starts.
defaults: [default_model, _self_]

weights_from: default_v1
teacher: [large_v1, default_v1]
link_bias: [-0.5, 0, 0.5, 1]
encoder:
  segment_length: 384
  dropped_layers: 3
  trained_layers: 4
model:
  losses:
    joint: {cluster: 0, soft_cluster: 1}
stages:
  warm_up: {epochs: 0}
  joint:
    epochs: 2
    max_segments: 4
    random_crops: true
    encoder_lr: 1.2e-4
    task_lr: 7.0e-4
    other_corpora: {gap: 0.1}
    swapped: {gender: 0.6, names: 0.3}
    unlabelled: [novels, tne, gap]
    unlabelled_words: 130000
    unlabelled_joined: 1000
    unlabelled_swapped: {gender: 0.5}
