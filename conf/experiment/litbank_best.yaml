# @package _global_
# Our best system for LitBank's fold 0. It wants the lora extra.
# `large` has read that fold's training split, which holds the other folds' dev and test documents.
defaults:
  - override /data: litbank
  - override /model: mba
  - override /stages: cpu
  - override /callbacks: int8
  - _self_

for_task: clusters
init_from: large
link_bias: [-1.5, -1, -0.5, 0, 0.5]
singleton_bias: [0, 0.25, 0.5, 0.75, 1]
linker_share: [0.5, 1] # its merger has learned the OntoNotes scheme
model:
  losses: {joint: {boundary: 0}} # `large` was trained without it
encoder:
  lora: {rank: 32}
stages:
  warm_up: {epochs: 0}
  joint: {epochs: 3, max_segments: 3, random_crops: true, encoder_lr: 3.0e-4, task_lr: 7.0e-4}
  whole: # a piece holds no far pairs, and so cannot teach which of them to keep apart
    epochs: 3
    max_segments: null
    encoder_lr: 2.0e-4
    task_lr: 4.0e-4
    losses: ${model.losses.joint}
