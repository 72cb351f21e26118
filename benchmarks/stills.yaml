# AT, AT+Video and Video on the YouCook2 segments that have a picture, `<video>_<segment id>.jpg`:
#   vidcap features DIR/youcook2/segment_frames/*.jpg --frames 1 --precision fastest -o resources/stills.h5
#   vidcap run --preset laptop --configfile benchmarks/stills.yaml --config data=DIR
run: stills
targets: []

captioners:
  transformer: {batch_size: 64, steps: 600, evaluate_every: 50, sampled_frames: 1}

datasets:
  pictured:
    reader: benchmarks/stills.py:Stills
    folds: official
    seeds: 3
    speech: ready_made
    features: {files: resources/stills.h5}
    note: >-
      A subset: only the segments that have a picture, in training too, and one ResNet34 frame for each where the
      paper draws ten. The figures are not comparable with the paper's.
    models:
      CNST: {captioner: constant, inputs: []}
      Video: {captioner: transformer, inputs: [frames]}
      AT: transformer
      AT+Video: {captioner: transformer, inputs: [speech, frames]}
