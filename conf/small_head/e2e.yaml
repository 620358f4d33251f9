# E2E-Coref in the recipes for a CPU, with the span limits and features of the other systems.
network:
  span_size: 256
  hidden_size: 128
  max_width: 30
  span_ratio: 0.25
  max_antecedents: 100
  features: [speaker, genre, distance, sentence_distance, same_words, overlap]
  dropout: 0 # it is slow over so many spans and pairs
