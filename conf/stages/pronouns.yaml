joint:
  epochs: 4
  fraction: 1.0
  batch_size: 32
  encoder_lr: 0.0
  task_lr: 3.0e-4
  losses: {antecedent: 1.0}
