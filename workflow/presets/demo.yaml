# Every stage of both papers, on a small synthetic corpus.
run: demo
synthetic: {videos: 40}
shards: 1

captioners:
  transformer:
    grid: {width: [32], layers: [1], l2: [0.0005]}
    rate: 0.005
    batch_size: 32
    steps: 200
    evaluate_every: 50
    sampled_frames: 2

datasets:
  youcook2:
    folds: 2
    features: {frames: 8}
    models:
      Oracle-share: {sweep: {object_share: [0.5]}}
      AT+Oracle-share: {sweep: {object_share: [0.5]}}
