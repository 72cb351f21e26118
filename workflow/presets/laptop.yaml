# Real data on a CPU: ten folds, one grid point, early stopping, ready-made speech and no YouTube.
run: laptop
targets: [youcook2, msvd, page]
shards: 2

download:
  media: false

features:
  precision: fastest

captioners:
  transformer:
    grid: {width: [128], layers: [2], l2: [0.0005]}
    unknown_words: drop
    steps: 1500
    evaluate_every: 100
    patience: 4
  lstm:
    width: 256
    embedding: 128
    dropout: 0.3
    standardise: true
    min_count: 3
    optimiser: adam
    rate: 0.003
    fine_tuning_factor: 0.5
    batch_size: 50
    steps: 300
    evaluate_every: 100
  factor_graph:
    min_clips: 2

datasets:
  youcook2:
    speech: ready_made
  msvd:
    note: The features are ResNet34's and the LSTM is smaller than the paper's, so the figures are not comparable with it.
    features: {backbone: resnet34}
    pretrainings:
      flickr: {steps: 1000}
      coco: {steps: 1000}
      coco+flickr: {steps: 1000}
  coco:
    features: {backbone: resnet34}
  flickr30k:
    features: {backbone: resnet34}
