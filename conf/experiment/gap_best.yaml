# @package _global_
# The best pronoun system: the mention scorer on an encoder whose upper layers learn with it.
defaults:
  - override /data: gap
  - override /model: mention_scorer
  - override /encoder: roberta
  - override /stages: pronouns
  - _self_

for_task: pronouns
encoder:
  segment_length: 512
  trained_layers: 4
  attention_dropout: 0
  pooling: first
  standardise: true
model:
  network:
    hidden_sizes: [256]
    context: false
    product_term: true
    dropout: 0.1
stages:
  joint: {epochs: 2, batch_size: 8, encoder_lr: 5.0e-5, task_lr: 5.0e-4}
