name: sample
recipe: sample
