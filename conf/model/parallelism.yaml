# The rule baseline of Webster et al. (2018).
defaults: [base, _self_]
name: parallelism
module: spanlink.training.ParallelismModule
recipe: untrained
parser: en_core_web_sm # an installed spaCy pipeline
