# Real data on a CPU: ten folds, one grid point, early stopping, ready-made speech and no YouTube.
run: laptop
targets: [youcook2, msvd]
shards: 2

download:
  media: false

captioners:
  transformer:
    grid: {width: [128], layers: [2], l2: [0.0005]}
    unknown_words: drop
    steps: 1500
    evaluate_every: 100
    patience: 4

datasets:
  youcook2:
    speech: ready_made
