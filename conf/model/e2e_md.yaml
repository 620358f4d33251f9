# E2E-Coref with biaffine scoring and the detection loss (Zhang et al. 2018).
defaults: [e2e, _self_]
name: e2e_md
network:
  pair_scorer: biaffine
losses:
  joint: {detection: 0.1}
