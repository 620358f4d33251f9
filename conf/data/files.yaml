# Your own data. Each split is a file, a folder, or a list of them.
name: files
recipe: cpu
train: null
dev: null
test: null # optional
hold_out: false # with no dev split, take every tenth labelled document out of train
language: en # such as nl or cs. The model stores it, and splits raw text by its rules
encoding: null # of the files, such as cp1252. null: UTF-8, or what a byte-order mark says
