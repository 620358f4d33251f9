# C2F-Coref's published head is too slow to train on a CPU. This one is shrunk.
network:
  span_size: 256
  hidden_size: 128
  span_ratio: 0.25
  max_antecedents: 30
  features: [speaker, genre, distance, sentence_distance, same_words, overlap]
  dropout: 0.2
