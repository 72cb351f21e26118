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
    heads: 1
    precision: float32
    unknown_words: drop
    steps: 1200
    evaluate_every: 100
    patience: 3
    average_over: 50
  lstm:
    precision: float32
    width: 256
    embedding: 128
    dropout: 0.5
    standardise: true
    min_count: 3
    optimiser: adam
    rate: 0.006
    fine_tuning_factor: 0.5
    batch_size: 50
    steps: 600
    evaluate_every: 100
    patience: null
  vision_language:
    steps: 66  # Once through the clips.
    evaluate_every: 22
  factor_graph:
    min_clips: 2

datasets:
  youcook2:
    speech: ready_made
    models:
      Oracle: {steps: 600}  # With objects, development scores level off sooner.
      AT+Oracle: {steps: 1000}
      Oracle-share: {steps: 600, sweep: {object_share: [0.1, 0.5, 0.9]}}
      AT+Oracle-share: {steps: 1000, sweep: {object_share: [0.1, 0.5, 0.9]}}
  msvd:
    note: >-
      A subset on another backbone: only the clips and images in the data folder, ResNet34's features and a small
      LSTM. The figures are not comparable with the paper's.
    features: {backbone: resnet34}
    pretrainings:
      flickr: {steps: 1500}
      coco: {steps: 1500}
      coco+flickr: {steps: 1500}
      pictures: {steps: 30, evaluate_every: 30, dev_limit: 2}
  coco:
    features: {backbone: resnet34}
  flickr30k:
    features: {backbone: resnet34}
