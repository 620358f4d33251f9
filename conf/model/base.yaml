# What all pronoun systems share.
task: pronouns
candidates:
  setting: snippet-context # or gold-two-mention, the easier task in which A and B are given
  extractor: dslim/bert-base-NER # a Hugging Face token classifier
  types: [PER] # those of its entity types that count
