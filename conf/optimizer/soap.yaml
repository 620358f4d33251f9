# Adam in the principal axes of each matrix's inputs. See docs/training.md.
_target_: spanlink.training.Soap
weight_decay: null # as for adamw
eps: 1.0e-8
steps_per_turn: 40 # the axes are found anew after so many steps
max_inputs: 2048 # a wider matrix is left to Adam, since its axes would cost too much
