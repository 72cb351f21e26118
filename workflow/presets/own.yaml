# Your own videos, from one table: --config table=steps.csv. See docs/own-videos.md.
run: own
targets: []
shards: 2

download:
  media: false

datasets:
  own:
    reader: vidcap.datasets.table:Table
    options: {table: null, videos: null}  # `videos` is their folder, if it is not the table's.
    folds: official
    speech: transcribe  # Unless the table gives it for every video.
    models:
      ASC: speech
      RET: retrieval
      Flan-T5: pretrained
