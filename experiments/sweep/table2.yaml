# @package _global_
# Table 1's runs, scored on GAP with no further training.
defaults: [table1, _self_]
zero_shot: gap
hydra:
  sweeper:
    params:
      +row: mba,c2f,c2f_bert,c2f_lstm,e2e,corefqa
