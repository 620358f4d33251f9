# @package _global_
# How the bundled `fast` model is trained. A corpus's name stands for its training split.
defaults: [distil, _self_]

stages:
  joint:
    unlabelled: [litbank]
