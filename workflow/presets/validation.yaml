# Scores the networks that ship as `youcook2` on YouCook2's official validation set: see docs/youcook2-model.md.
run: validation
targets: []

download:
  media: false

datasets:
  youcook2: null
  msvd: null
  whole:  # All 457 videos.
    reader: vidcap.datasets.youcook2:YouCook2
    folds: official
    speech: ready_made
    models:
      vidcap: shipped
    finders:
      vidcap: {predictions: "results/validation/timed/steps/vidcap/captioned/{fold}.json"}
    tables:
      captioning: {title: "YouCook2's validation set: given segments"}
      dense: {title: "YouCook2's validation set: found steps. The 42 videos without timed speech score nothing"}
  surrounded:
    reader: vidcap.datasets.youcook2_surrounded:SurroundedYouCook2
    note: >-
      The speech is the VALUE benchmark's, with up to eight words before and after each segment from Azure's
      recognition of the whole video (Xu et al. 2020).
    folds: official
    models:
      vidcap: shipped
    tables:
      captioning: {title: "YouCook2's validation set: given segments, with the words around them"}
  timed:
    reader: vidcap.datasets.youcook2_timed:TimedYouCook2
    note: A subset, the 415 of 457 validation videos whose speech TimeChat (Ren et al. 2024) gives with times.
    folds: official
    models:
      vidcap: {captioner: shipped, tables: []}
    finders:
      Even: even
      vidcap: {finder: shipped, captions: vidcap}
    tables:
      dense: {title: "YouCook2's timed validation videos: found steps"}
