name: conll2012
recipe: paper
path: null # the folder of *_conll files. null: conll2012 in the data folder
