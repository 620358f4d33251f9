name: sample
recipe: sample
task: ${model.task} # it has documents with clusters, and GAP rows
