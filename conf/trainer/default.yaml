# Arguments of Lightning's Trainer. Add others with a plus: +trainer.limit_train_batches=10
accelerator: auto
devices: 1 # on each machine. More start one process each, with DDP
num_nodes: 1
precision: auto # bf16-mixed where the hardware computes it natively, else 32-true
log_every_n_steps: 10
