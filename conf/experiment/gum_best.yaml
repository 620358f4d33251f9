# @package _global_
# Our best system for GUM: that for LitBank, with the reading heads.
defaults:
  - litbank_best
  - override /data: gum
  - _self_

singleton_bias: null
scoring: {match: head, singletons: false}
model:
  reads: [tags, trees, mentions, genders, empty]
  reading: {hidden_size: 512}
  network: {span_ratio: 0.4} # GUM marks every noun phrase
stages:
  joint: {epochs: 4}
