# @package _global_
# Our best system for GUM: `large` with its reading heads, fine-tuned as for LitBank.
defaults:
  - litbank_best
  - override /data: gum
  - _self_

link_bias: [-1, -0.5, 0, 0.5, 1]
singleton_bias: null
scoring: {match: head, singletons: false}
model:
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 512}
  network: {span_ratio: 0.4} # GUM marks every noun phrase
stages:
  joint: {epochs: 2, max_segments: 2}
  whole: {epochs: 2}
