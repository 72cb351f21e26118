# All that scripts/rehearse.py changes in config.yaml, but for the places of the stand-ins' code and weights.
run: rehearsal

download:
  videos_an_hour: 1000000

analyses:
  word_classifier: {width: 16, batch_size: 16, steps: 20, evaluate_every: 10}

captioners:
  transformer:
    grid: {width: [8, 16]}
    batch_size: 8
    steps: 2
    evaluate_every: 2
  lstm:
    width: 16
    embedding: 16
    batch_size: 10
    steps: 4
    evaluate_every: 2
  pretrained:
    rank: 4
    steps: 2
    evaluate_every: 2
    samples: 4
  vision_language:
    steps: 4
    evaluate_every: 2
  factor_graph:
    min_clips: 2

datasets:
  youcook2:
    note: &note "The data is synthetic and the trainings are a few steps long: these figures only show that the workflow runs."
    features: {frames: 8}
  msvd:
    note: *note
    pretrainings:
      pictures: {steps: 4}
