# MBA's sizes in the recipes for a CPU.
network:
  boundary_size: 128
  hidden_size: 128
  span_ratio: 0.25
  max_antecedents: 30
  features: [speaker, genre, distance, sentence_distance, same_words, overlap]
  dropout: 0.2
