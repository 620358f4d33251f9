# @package _global_
# For pronoun systems with nothing to learn.
defaults:
  - override /encoder: bert_uncased
  - override /stages: none
  - _self_

for_task: pronouns
