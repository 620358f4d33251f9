# @package _global_
# Fine-tune the bundled model on your own data: experiment=fine_tune data.train=FILE
defaults:
  - override /data: files
  - override /stages: cpu
  - _self_

for_task: clusters
init_from: default
model:
  losses: {joint: {boundary: 0}} # the bundled models were trained without it
data:
  hold_out: true
stages:
  warm_up: {epochs: 0}
  joint: {epochs: 4, encoder_lr: 3.0e-5, task_lr: 2.0e-4}
