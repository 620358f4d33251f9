# @package _global_
# The pronoun paper's set-up: frozen BERT, and each word's first subword.
defaults:
  - override /encoder: bert_uncased
  - override /stages: pronouns
  - _self_

for_task: pronouns
encoder:
  segment_length: 512
  trained_layers: 0
  pooling: first
  standardise: true
