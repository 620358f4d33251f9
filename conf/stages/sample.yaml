defaults: [paper, _self_]
warm_up: {epochs: 2, encoder_lr: 1.0e-4, task_lr: 1.0e-3}
joint: {epochs: 14, encoder_lr: 1.0e-4, task_lr: 1.0e-3}
