# @package _global_
# C2F-Coref, then a policy-gradient stage (Fei et al. 2019).
defaults: [c2f@model, _self_]

model:
  name: c2f_rl
  linker: ReinforcedC2F
  network:
    n_trajectories: 100 # sampled at each step
  losses:
    reinforce: {policy: 1.0, entropy: 1.0e-4}

stages:
  reinforce:
    epochs: 1
    fraction: 1.0
    batch_size: 1
    max_segments: ${stages.joint.max_segments}
    encoder_lr: 0.0
    task_lr: 1.0e-4
    losses: ${model.losses.reinforce}
