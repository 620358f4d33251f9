# @package _global_
# Mention detection: four of Table 1's runs.
defaults: [table1, _self_]
hydra:
  sweeper:
    params:
      +row: mba,c2f,c2f_lstm,c2f_rl
