# @package _global_
# The full model, to sweep beside the ablations.
{}
