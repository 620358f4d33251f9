name: gap
recipe: cpu
