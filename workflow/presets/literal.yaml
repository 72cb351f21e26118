# The default without its shortcuts: the papers' whole lengths, in float32, with the LSTM's sentences drawn one by one.
run: literal

captioners:
  transformer: {evaluate_every: 500, patience: null, precision: float32}
  lstm: {patience: null, precision: float32, sentences_together: 1}
