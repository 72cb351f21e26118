# Every stage of both papers, on a small synthetic corpus.
run: demo
synthetic: {videos: 40, clips: 36, images: 18}
targets: [youcook2, analyses, msvd, human, page]
shards: 1

speech:
  sources: [files]

features:
  precision: fastest

human:
  gold: 1
  ratings:
    msvd: {videos: 3}
  captions:
    youcook2: {videos: 1}

captioners:
  transformer:
    grid: {width: [32], layers: [1], l2: [0.0005]}
    heads: 1
    precision: float32
    rate: 0.005
    batch_size: 32
    steps: 200
    evaluate_every: 50
    patience: null
    sampled_frames: 2
  lstm:
    precision: float32
    width: 48
    embedding: 24
    standardise: true
    optimiser: adam
    rate: 0.01
    fine_tuning_factor: 0.5
    batch_size: 30
    steps: 90
    evaluate_every: 30
    patience: null
  factor_graph:
    min_clips: 2

datasets:
  youcook2:
    folds: 2
    features: {frames: 8}
    models:
      Oracle-share: {sweep: {object_share: [0.5]}}
      AT+Oracle-share: {sweep: {object_share: [0.5]}}
  msvd:
    features: {backbone: resnet34}
  coco:
    features: {backbone: resnet34}
  flickr30k:
    features: {backbone: resnet34}
