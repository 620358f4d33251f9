# A BiLSTM over static word vectors and a character CNN. It learns at the task's rate, and of the
# transformer's settings it reads `segment_length`, in words, and `dropout`.
defaults: [minilm, _self_]
lstm_layers: 1
