# The full reproduction of both papers. Presets and --config change single keys of it: see docs/configuration.md.

run: paper  # Results go to results/<run>/.
targets: [youcook2, analyses, msvd]  # What `snakemake` makes when no target is named.
seed: 0  # Decides the folds and everything random in training.

data: null  # A folder of files that you already have. They are used as they are, and never written to.
downloads: resources  # Where the other files are downloaded and unpacked. Presets share it.
cache: cache  # Work on single videos, and unfinished trainings. Presets share it.
synthetic: null  # The sizes of a generated corpus to use in place of real data.

shards: 16  # Jobs for each per-video stage.
average: segments  # Scores are averaged over `segments`, as in the papers, or over `videos`, as in older work.
threads_per_training: 1  # These networks are small: one run for each core is faster than sharing cores.

download:
  media: true  # Fetch videos and images. If false, models that need missing ones are shown as not run.

speech: {}

features: {}

# Settings shared by every model that names one of these captioners. A model's own entry overrides them.
captioners:
  constant:
    source: vidcap.models.baselines:Constant
    sentence: heat some oil in a pan and add salt and pepper to the pan and stir
  speech:
    source: vidcap.models.baselines:Speech
  filtered_speech:
    source: vidcap.models.baselines:FilteredSpeech
    thresholds: [0.5, 0.75, 1, 1.5, 2, 3]  # Of P(word | captions) / P(word | speech). Each fold takes its best.
  retrieval:
    source: vidcap.models.retrieval:Retrieval
  transformer:
    source: vidcap.models.transformer.captioner:Transformer
    grid:  # Each fold trains every combination, and keeps the best by development ROUGE-L.
      width: [128, 256]  # Of the model and of its feed-forward layers.
      layers: [2, 3]  # In the encoder, and in the decoder.
      l2: [0.0005, 0.001]  # The loss gains l2 / 2 times the squared weights.
    heads: 1  # Of attention. One head needs the least arithmetic: see docs/youcook2.md.
    dropout: 0.1
    label_smoothing: 0.1
    rate: 0.001  # Adam's.
    batch_size: 128
    steps: 100000
    evaluate_every: 500  # Steps between checkpoints, the best of which is kept.
    patience: null  # Stop after this many checkpoints without a better one.
    min_count: 5  # A word is known if the training captions use it this often.
    speech_words: 80  # Longer speech is cut.
    unknown_words: keep  # In speech: `keep` them as one marker, or `drop` them.
    sampled_frames: 10  # Drawn from a segment's frames, with replacement.
    object_share: 1.0  # The oracle sees this share of its labels, the most frequent first.

datasets:
  youcook2:
    reader: vidcap.datasets.youcook2:YouCook2
    folds: 10  # Random 80/10/10 splits by video, or `official`.
    speech: transcribe  # From the sources under `speech`; or `ready_made`, the VALUE benchmark's.
    features:
      backbone: resnet34
      frames: 512  # Evenly spaced over the video.
      released: false  # Take YouCook2's own ResNet34 features, and extract none.
    # The rows of the tables, in order. `inputs` is [speech] and `tables` is [captioning] unless given.
    # Set a model to null to leave it out. docs/extending.md shows how to add one.
    models:
      CNST: {captioner: constant, inputs: [], tables: [captioning, video_only]}
      ASC: speech
      FASC: filtered_speech
      RET: retrieval
      AT: {captioner: transformer, tables: [captioning, oracle]}
      AT+Video: {captioner: transformer, inputs: [speech, frames], tables: [captioning, oracle]}
      Video: {captioner: transformer, inputs: [frames], tables: [video_only]}
      Oracle: {captioner: transformer, inputs: [objects], tables: [oracle]}
      AT+Oracle: {captioner: transformer, inputs: [speech, objects], tables: [oracle]}
      # Figure 6. `sweep` makes a row for each value, and `folds: 1` runs it on the first fold alone.
      Oracle-share:
        captioner: transformer
        inputs: [objects]
        tables: [sweep]
        folds: 1
        sweep: {object_share: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}
      AT+Oracle-share:
        captioner: transformer
        inputs: [speech, objects]
        tables: [sweep]
        folds: 1
        sweep: {object_share: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]}
