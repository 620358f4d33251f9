defaults: [paper, _self_]
warm_up: {epochs: 1, fraction: 0.3, max_segments: 1, encoder_lr: 2.0e-4, task_lr: 1.0e-3}
joint: {epochs: 7, max_segments: 2, encoder_lr: 2.0e-4, task_lr: 1.0e-3}
