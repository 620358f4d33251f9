# @package _global_
# `large` with its reading heads, merger and speaker head, fine-tuned for LitBank's fold 0.
# It has read that fold's training split, which holds the other folds' dev and test documents.
defaults:
  - override /data: litbank
  - override /stages: cpu
  - override /callbacks: [int8, plain_attention]
  - _self_

for_task: clusters
init_from: large
top_layers: 6
link_bias: [-1.5, -1, -0.5, 0, 0.5]
singleton_bias: [-0.5, 0, 0.5]
merge_bias: [-0.5, 0, 0.5]
linker_share: [0.5, 0.8, 1]
encoder:
  lora: {rank: 32}
model:
  losses: {joint: {boundary: 0}} # `large` was trained without it
stages:
  warm_up: {epochs: 0}
  joint: {epochs: 1, max_segments: 3, random_crops: true, encoder_lr: 3.0e-4, task_lr: 7.0e-4}
  whole: # a piece holds no far pairs, and so cannot teach which of them to keep apart
    epochs: 4
    max_segments: null
    encoder_lr: 2.5e-4
    task_lr: 5.0e-4
    losses: ${model.losses.joint}
