# Stages run in this order. Each starts from the weights that the one before ended with.
warm_up:
  epochs: 2 # 0 skips the stage
  fraction: 1.0 # of the training examples, drawn anew for each epoch
  other_corpora: {} # more to train on, each with its fraction, such as {litbank: 0.3}
  swapped: {gender: 0, names: 0} # the fraction of copies, with either swapped, that an epoch adds
  anonymised: {} # the same for copies of these corpora with occupations for names, such as {gap: 1}
  unlabelled: [] # files, folders or corpora whose text the teacher labels
  unlabelled_words: null # drawn from each of those. null: all
  unlabelled_joined: 0 # short texts are joined into passages of up to so many words
  unlabelled_swapped: {gender: 0, names: 0} # the fraction of passages that the student reads swapped
  batch_size: 1
  max_segments: 3 # longer training documents are split into pieces. null: never
  random_crops: false # each epoch draws the pieces anew, so that no link is always cut
  encoder_lr: 1.0e-5
  task_lr: 2.0e-4
  losses: ${model.losses.warm_up}
joint:
  epochs: 20
  fraction: 1.0
  other_corpora: {}
  swapped: {gender: 0, names: 0}
  anonymised: {}
  unlabelled: []
  unlabelled_words: null
  unlabelled_joined: 0
  unlabelled_swapped: {gender: 0, names: 0}
  batch_size: 1
  max_segments: 3
  random_crops: false
  encoder_lr: 1.0e-5
  task_lr: 2.0e-4
  losses: ${model.losses.joint}
