# @package _global_
defaults:
  - override /model: e2e_md
