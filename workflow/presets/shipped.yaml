# Makes and scores the models that `vidcap caption` uses: the step writer, and `youcook2`.
run: shipped
targets: [pretrained, shipped]

download:
  media: false

captioners:
  transformer:  # AT, to compare with, as in the laptop preset.
    grid: {width: [128], layers: [2], l2: [0.0005]}
    heads: 1
    precision: float32
    unknown_words: drop
    steps: 1200
    evaluate_every: 100
    patience: 3
    average_over: 50

datasets:
  youcook2:
    folds: official
    speech: ready_made
  msvd: null  # The laptop preset makes `picture`.
