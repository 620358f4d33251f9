# Your own data. Each split is a file, a folder, or a list of them.
name: files
recipe: cpu
train: null
dev: null
test: null # optional
