name: litbank
recipe: cpu
fold: 0 # 0 to 9
