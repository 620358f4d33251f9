defaults: [c2f, _self_]
network:
  n_trajectories: 20
