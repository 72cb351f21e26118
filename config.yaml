# The full reproduction of both papers. Presets and --config change single keys of it: see docs/configuration.md.

run: paper  # Results go to results/<run>/.
targets: [youcook2, analyses, msvd]  # What `snakemake` makes when no target is named.
seed: 0  # Decides the folds and everything random in training.

data: null  # A folder of files that you already have. They are used as they are, and never written to.
downloads: resources  # Where the other files are downloaded and unpacked. Presets share it.
cache: cache  # Work on single videos, and unfinished trainings. Presets share it.
synthetic: null  # The sizes of a generated corpus to use in place of real data.

shards: 16  # Jobs for each per-video stage.
threads_per_training: 1  # These networks are small: one run for each core is faster than sharing cores.

download:
  media: true  # Fetch videos and images. If false, models that need missing ones are shown as not run.

speech: {}

features: {}

# Settings shared by every model that names one of these captioners. A model's own entry overrides them.
captioners: {}

datasets:
  youcook2:
    reader: vidcap.datasets.youcook2:YouCook2
    folds: 10  # Random 80/10/10 splits by video, or `official`.
    speech: transcribe  # From the sources under `speech`; or `ready_made`, the VALUE benchmark's.
    features:
      backbone: resnet34
      frames: 512  # Evenly spaced over the video.
      released: false  # Take YouCook2's own ResNet34 features, and extract none.
    models: {}
