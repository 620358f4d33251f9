# @package _global_
defaults:
  - override /model: c2f
