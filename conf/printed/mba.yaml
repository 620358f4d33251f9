# @package _global_
model:
  network:
    alignment_offset: false
    alignment_scale: null
    product_term: false
    distance_prior: false
    content_scoring: false
    biaffine_spans: false
    min_spans: 0
    features: [speaker, genre, distance]
  losses:
    warm_up: {boundary: 0}
    joint: {boundary: 0, coarse: 0, detection: 0}
