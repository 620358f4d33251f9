# @package _global_
# Give a model that reads a merger and a speaker head: experiment=merger init_from=MODEL.
# docs/reading.md has the command that trains the two halves.
defaults:
  - override /data: ontogum
  - override /stages: cpu
  - _self_

for_task: clusters
init_from: default
english_rules: true
calibrate: true
link_bias: 0 # dev cannot tell it from -0.5, which leaves pronouns of short texts unlinked
merge_bias: [0, 0.25, 0.5, 0.75]
linker_share: [0, 0.3, 0.5]
merger:
  corpora: [ontogum, litbank, novels]
  predicted_by: ["${init_from}", runs/halves/0, runs/halves/1]
  book_words: 100000
  speakers: true
stages:
  warm_up: {epochs: 0}
  joint: {epochs: 0}
