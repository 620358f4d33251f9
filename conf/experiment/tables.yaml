# @package _global_
# The MBA paper's tables on a CPU: small heads on frozen features, trained on whole documents.
defaults:
  - override /small_head@model: ${model}
  - override /tuned@model: ${model}
  - override /tuned@stages: ${encoder}
  - override /encoder: roberta
  - override /stages: tables
  - _self_

for_task: clusters
link_bias: [-0.5, 0, 0.5, 1, 1.5, 2, 3]
encoder:
  segment_length: 512
  dropped_layers: 4
  trained_layers: 0
  dropout: 0.3 # of the LSTM's inputs. Frozen layers never drop out
  attention_dropout: 0
  speaker_names: true
  standardise: true
