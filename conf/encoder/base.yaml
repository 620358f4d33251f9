name: ??? # a Hugging Face id, or a folder
segment_length: 384 # subwords that the encoder reads at once
dropped_layers: 0 # removed from the top
trained_layers: null # the rest, below them, are frozen and cached. null: train everything
frozen_embeddings: false # keep the table of subwords as it is, even where all layers train
cache_precision: float32 # of the frozen layers' work. bfloat16 is faster where it is native
dropout: null # null: the encoder's own
attention_dropout: null # 0 is much faster on a CPU
lower_case: auto # as the tokenizer's files say, or else by its vocabulary. null: as transformers does
speaker_names: false # insert "Name:" where the speaker changes. marked: between two mask tokens
pooling: mean # a word's vector: the mean of its subwords, or the first
standardise: false # scale each dimension to mean 0 and variance 1
overlap: false # segments overlap by half, and a word's vector comes from the one it is central in
lstm_layers: 0 # above 0, a BiLSTM takes the transformer's place; see lstm.yaml
lstm_size: 200 # in each direction
vectors: null # the BiLSTM's, as a text file in GloVe's format. null: the input embeddings of `name`
lora: # the trained layers stay frozen, and learn changes of low rank, which export merges in
  rank: 0 # 0: no LoRA
  alpha: null # a change counts alpha / rank times. null: twice the rank
  dropout: 0.0
