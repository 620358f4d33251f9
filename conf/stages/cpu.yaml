defaults: [paper, _self_]
warm_up: {epochs: 1, fraction: 0.3, max_segments: 1, encoder_lr: 1.0e-4, task_lr: 4.0e-4}
joint: {epochs: 8, encoder_lr: 1.0e-4, task_lr: 4.0e-4}
