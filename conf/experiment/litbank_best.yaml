# @package _global_
# Our best system for LitBank's fold 0: `large`, fine-tuned as for GUM, but through all its layers.
# It has read that fold's training split, which holds the other folds' dev and test documents.
defaults:
  - gum_best
  - override /data: litbank
  - _self_

link_bias: [-1.5, -1, -0.5, 0, 0.5]
singleton_bias: [0, 0.25, 0.5, 0.75, 1]
scoring: {match: exact, singletons: true}
encoder: {trained_layers: 20, overlap: true, dropout: 0.1}
model:
  reads: []
  network: {span_ratio: 0.3}
stages:
  joint: {epochs: 1, max_segments: 3, encoder_lr: 2.0e-4}
  whole: {epochs: 6}
