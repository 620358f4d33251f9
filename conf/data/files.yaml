# Your own data. Each split is a file, a folder, or a list of them.
name: files
recipe: cpu
train: null
dev: null
test: null # optional
hold_out: false # with no dev split, take every tenth labelled document out of train
