# The full reproduction of both papers. Presets and --config change single keys of it: see docs/configuration.md.

run: paper  # Results go to results/<run>/.
targets: [youcook2, analyses, msvd, page]  # What `snakemake` makes when no target is named.
seed: 0  # Decides the folds and everything random in training.

data: null  # A folder of files that you already have. They are used as they are, and never written to.
downloads: resources  # Where the other files are downloaded and unpacked. Presets share it.
cache: cache  # Work on single videos, and unfinished trainings. Presets share it.
table: null  # For the preset `own`: the table of your own videos' steps.
synthetic: null  # The sizes of a generated corpus to use in place of real data.

shards: 16  # Jobs for each per-video stage.
average: segments  # Scores are averaged over `segments`, as in the papers, or over `videos`, as in older work.
tensorboard: false  # Write each training's curves to results/<run>/tensorboard/ as it goes.
threads_per_training: 1  # These networks are small: one run for each core is faster than sharing cores.

gpus:
  request: false  # Ask a cluster for a GPU for each job that can use one. A local run uses any that it finds.
  jobs_each: 2  # On one machine, so many jobs share a GPU and others wait.

# Keys, cookies and proxies are given by environment variables, never here: see docs/download.md.
download:
  media: true  # Fetch videos and images, and ask YouTube. If false, models that need missing ones are shown as not run.
  min_side: 224  # Of YouTube's sizes, take the smallest whose shorter side has this many pixels.
  videos_an_hour: 300  # About what YouTube allows one address.
  waits: [60, 300, 1200]  # Seconds to back off after a rate limit, before stopping with the rest pending.
  allow_pending: false  # Go on without what failed for now, even if that is over 2%. The tables say how many.
  retry_gone: false  # Ask again for what was recorded as gone, for example with cookies.
  api_quota: 10000  # The Data API's units a day that runs may spend.

speech:
  sources: [files, youtube_api, youtube, whisper]  # For each video, the first that has its speech.
  language: en
  folders: []  # Where else to look for caption files than beside the videos.
  whisper:
    model: openai/whisper-base  # A name on the Hugging Face hub, or a folder.
    device: cpu  # Or cuda.

features:
  precision: mixed  # float32; mixed (16 bits where the hardware is fast at it); or fastest (also int8).
  decoder: pyav  # Or decord, which is refused for all but H.264 in MP4.
  timeout: 60  # Seconds without progress after which decoding starts again, and then gives up.
  threads: 2  # For each shard. Every two feed the network with one decoder: give a GPU 8 or more.

# The YouCook2 paper's other experiments: see docs/analyses.md.
analyses:
  not_objects: [it, them, that, they, mixture]  # Without these, YouCook2-BB's 67 labels are the oracle's 62.
  examples: 2  # Figure 3 shows this many good, middling and poor captions.
  min_captions: 10  # Figure 5 shows a word if at least this many scored segments have it in their captions.
  word_classifier:  # Figure 5's deep averaging networks, one on speech and one on frames.
    width: 128
    dropout: 0.3
    rate: 0.002  # Adam's.
    l2: 0.0001  # The loss gains l2 / 2 times the squared weights.
    batch_size: 128
    steps: 5000
    evaluate_every: 25  # Steps between checkpoints. The one with the least development loss is kept.
    patience: 4  # Stop after this many checkpoints without a better one.
    min_count: 5  # A word is known if the training captions use it this often.

# Pages for people, made by the target `human`: see docs/human-evaluation.md.
human:
  answers: answers  # Returned files go in <answers>/<run>/<data set>/<task>/.
  per_page: 25  # Segments on one page.
  gold: 3  # Further items with a known answer on each page of ratings. A rater who fails one is dropped.
  ratings:  # Table 4 of the MSVD paper, by data set.
    msvd:
      models: [FGM, LSTM-YT, LSTM-YT_coco, LSTM-YT_coco+flickr]  # Rated beside a reference.
      videos: null  # So many test videos, or null for all.
  captions:  # The human estimate in Table 1 of the YouCook2 paper, by data set.
    youcook2:
      videos: 20
      table: video_only  # The table that gains the row.

# The tagger with which `vidcap caption` writes steps, made by the target `step_writer`.
step_writer:
  model: distilbert/distilroberta-base
  revision: fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b
  rank: 32  # Of LoRA, on every linear layer.
  dropout: 0
  learning_rate: 0.0012  # AdamW's, at the end of its warm-up. It then falls linearly to 0.
  epochs: 3
  batch_tokens: 1200

# The network that finds steps for a fitted captioner, as in `--model youcook2`. The target `shipped` makes it.
step_finder:
  min_videos: 5  # A word is known if it is said in so many training videos.
  width: 64
  dropout: 0.1
  rate: 0.003  # Adam's.
  l2: 0.01  # The loss gains l2 / 2 times the squared weights.
  batch_size: 4  # Videos.
  steps: 3000
  evaluate_every: 200  # Steps between checkpoints, each a moving average. The least development loss wins.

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
    match: captions  # What the speech is compared with: the training `captions`, or their segments' `speech`.
  transformer:
    source: vidcap.models.transformer.captioner:Transformer
    needs: {gpu: fit}  # It captions a fold in seconds without one. docs/extending.md explains `needs`.
    grid:  # Each fold trains every combination, and keeps the best by development ROUGE-L.
      width: [128, 256]  # Of the model and of its feed-forward layers.
      layers: [2, 3]  # In the encoder, and in the decoder.
      l2: [0.0005, 0.001]  # The loss gains l2 / 2 times the squared weights.
    heads: 4  # Of attention, as in tensor2tensor.
    dropout: 0.1
    label_smoothing: 0.1
    rate: 0.001  # Adam's.
    batch_size: 128
    steps: 100000
    evaluate_every: 250  # Steps between checkpoints, the best of which is kept.
    patience: 4  # Stop after this many checkpoints without a better one. null never stops early.
    average_over: 1  # A checkpoint is a moving average of the weights over this many steps; 1 is none.
    min_count: 5  # A word is known if the training captions use it this often.
    subwords: null  # So many sub-words of the training captions and speech, in place of those words.
    speech_words: 80  # Longer speech is cut.
    unknown_words: keep  # In speech: `keep` them as one marker, or `drop` them.
    sampled_frames: 10  # Drawn from a segment's frames, with replacement.
    object_share: 1.0  # The oracle sees this share of its labels, the most frequent first.
    beam: 1  # Sentences kept while captioning. 1 is greedy, as in the paper. Checkpoints are chosen greedily.
    length_penalty: 1.0  # A beam ranks sentences by their log probability over their length to this power.
    precision: mixed  # Training uses bfloat16 where the hardware has instructions for it. Or `float32`.
  pretrained:  # Flan-T5 with adapters: see docs/youcook2-model.md.
    source: vidcap.models.pretrained.captioner:Pretrained
    needs:
      gpu: true
      hub: [{model: "{model}", revision: "{revision}", files: [tokenizer.json, model.safetensors]}]
    model: google/flan-t5-base  # A Flan-T5 or T5 v1.1 on the Hugging Face hub, or a folder that holds one.
    revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2  # Its commit. Set it to null with another model.
    rank: 32  # Of the adapters.
    members: 3  # Adapters that are trained apart, each for `steps`, and then averaged into one.
    context: true  # Let each step see what is said in the video's other steps.
    rate: 0.0015  # The highest. It then falls evenly to zero.
    batch_size: 2  # Videos.
    steps: 1200
    most_epochs: 3  # A small data set gets fewer steps, or the adapters would memorise it.
    evaluate_every: 150  # Steps between checkpoints. The one with the least development loss is kept.
    dev_limit: 16  # A checkpoint is scored on at most this many development videos.
    speech_tokens: 100  # A step's speech is cut after so many.
    samples: 20  # Captions drawn for a step, of which the most agreed is kept. 1 is greedy.
    temperature: 0.8  # Of the draws.
    keep_captions: false  # Store the training captions in the model, as readable text, to vote on the draws.
    precision: fastest  # It captions in int8 on x86 processors. Or `mixed`: bfloat16 where that is fast.
  shipped:  # That captioner with the weights of `vidcap caption --model youcook2`. Nothing is fitted.
    source: vidcap.experiment.shipped:ShippedCaptioner
    needs:
      gpu: true
      files: ["{vidcap}/shipped/captioner"]
      hub: [{model: google/flan-t5-base, revision: 7bcac572ce56db69c1ea7c8af255c5d7c9672fc2, files: [tokenizer.json, model.safetensors]}]
  vision_language:  # SmolVLM2 with an adapter: see docs/picture.md.
    source: vidcap.models.vision_language.captioner:VisionLanguage
    needs: {gpu: true, hub: [{model: "{model}", revision: "{revision}"}]}
    inputs: [video]
    model: HuggingFaceTB/SmolVLM2-500M-Video-Instruct  # A SmolVLM2 on the Hugging Face hub, or a folder.
    revision: 4cde9d208e19519c36917aa170fffc7e381aa0ad  # Its commit. Set it to null with another model.
    prompt: Describe what is happening in one short sentence.
    pictures: 1  # Evenly spaced over a segment.
    rank: 8  # Of LoRA, on every linear layer of the language model.
    rate: 0.0005  # AdamW's, at the end of its warm-up. It then falls linearly to 0.
    batch_size: 1  # Segments.
    captions_together: 8  # So many of a segment's captions are drawn at a time, and share its pictures.
    steps: 1200  # 0 takes the model as it is.
    evaluate_every: 200  # Steps between checkpoints. The one with the least development loss is kept.
    dev_limit: 32  # A checkpoint is scored on at most this many development segments.
    beam: 1  # Sentences kept while captioning. 1 is greedy.
    precision: fastest  # int8 on x86 processors, and training in bfloat16 where that is fast. Or `float32`.
  lstm:
    source: vidcap.models.lstm:Lstm
    needs: {gpu: fit}
    inputs: [frames]
    width: 1000  # Of both LSTM layers.
    embedding: 1000  # Of a word.
    dropout: 0  # On the video's vector and on each layer's output.
    pooling: mean  # Of a clip's frames; or `single`, a different random frame for each description.
    standardise: false  # Centre and scale the features, by those that the first training sees.
    min_count: 1  # A word is known if the training captions use it this often.
    max_words: 20  # Steps for a sentence, its end included. Longer ones are cut.
    beam: 1  # Sentences kept while captioning. 1 is greedy.
    optimiser: sgd  # Or `adam`, which ignores momentum, clip and halve_every.
    rate: 0.2  # The authors' 0.01, on a loss that they multiply by 20.
    fine_tuning_factor: 0.1  # Multiplies the rate of a model with `pretrain`.
    momentum: 0.9
    clip: 0.5  # The gradient's greatest norm: the authors' 10, over 20.
    halve_every: 20000  # Steps between halvings of the rate.
    batch_size: 100  # Sentences.
    sentences_together: 5  # Those of one clip are drawn this many at a time, and share work.
    steps: 60000  # 0 takes the pretrained model as it is.
    evaluate_every: 500  # Steps between checkpoints, the best of which is kept.
    patience: 10  # As for the Transformer.
    dev_limit: 1000  # A checkpoint is scored on at most this many development clips or images.
    precision: mixed  # As for the Transformer.
  factor_graph:
    source: vidcap.models.factor_graph:FactorGraph
    inputs: [frames]
    min_clips: 5  # A subject, verb, object or place gets a classifier if it labels this many training clips.
    bigrams: true  # Weigh the classifiers' confidences by how the words go together. HVC does not.
    outside_weight: 0.25  # The share of those bigrams that comes from the `pretrain` text.
  outside_text:
    source: vidcap.models.factor_graph:OutsideText
    inputs: []

# Likewise for the rows of dense captioning, which find the steps of whole videos: see docs/extending.md.
finders:
  even:
    source: vidcap.models.finder.even:Even
    steps: null  # For each video. If null, as many as a training video has on average.
  speech:  # It takes the settings of `step_finder`.
    source: vidcap.models.finder.from_speech:FromSpeech
    inputs: [words]
    needs: {gpu: fit}
  shipped:  # That finder with the weights of `vidcap caption --model youcook2`.
    source: vidcap.experiment.shipped:ShippedFinder
    inputs: [words]
    needs: {files: ["{vidcap}/shipped/steps"]}

datasets:
  youcook2:
    reader: vidcap.datasets.youcook2:YouCook2
    folds: 10  # Random 80/10/10 splits by video, or `official`.
    seeds: 1  # With `official`: so many trainings of each model, for a mean and spread.
    test_on: test  # With `official`: `dev` scores the development split, as when the test captions are secret.
    choose_by: rouge_l  # The development measure that picks a grid point: or any other column, like cider.
    metrics: {}  # Further columns, each `name: file.py:function`: see docs/scoring.md.
    speech: transcribe  # From the sources under `speech`; or `ready_made`, the VALUE benchmark's.
    features:
      backbone: resnet34  # Or alexnet, or any model of timm.
      weights: null  # A local state dict to use in place of the published weights.
      frames: 512  # Evenly spaced over the video. Set one of these three.
      every: null  # Every so many frames.
      fps: null  # So many frames a second.
      folder_fps: null  # The rate at which folders of frames were saved.
      released: false  # Take YouCook2's own ResNet34 features, and extract none.
      files: null  # Or take ready-made ones, from a folder or an HDF5 file: see docs/features.md.
    # The rows of the tables, in order. `inputs` is [speech] and `tables` is [captioning] unless given.
    # Set a model to null to leave it out. docs/extending.md shows how to add one.
    models:
      CNST: {captioner: constant, inputs: [], tables: [captioning, video_only]}
      ASC: speech
      FASC: filtered_speech
      RET: retrieval
      AT: {captioner: transformer, tables: [captioning, oracle, pretrained]}
      AT+Video: {captioner: transformer, inputs: [speech, frames], tables: [captioning, oracle]}
      Video: {captioner: transformer, inputs: [frames], tables: [video_only]}
      Oracle: {captioner: transformer, inputs: [objects], tables: [oracle]}
      AT+Oracle: {captioner: transformer, inputs: [speech, objects], tables: [oracle]}
      Flan-T5: {captioner: pretrained, tables: [pretrained]}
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
    finders:  # The rows of the target `dense`, after an even-spacing baseline with the same `captions`.
      FromSpeech: {finder: speech, captions: AT}
  msvd:
    reader: vidcap.datasets.msvd:Msvd
    folds: official  # 1,200 training, 100 development and 670 test clips.
    features:
      backbone: alexnet  # Its fc7 layer. The image data sets must use the same one.
      every: 10  # One frame in so many.
    # Each is fitted once on its `corpora`, and shared by the models that name it under `pretrain`.
    pretrainings:
      flickr: {captioner: lstm, corpora: [flickr30k]}
      coco: {captioner: lstm, corpora: [coco]}
      coco+flickr: {captioner: lstm, corpora: [coco, flickr30k]}
      text: {captioner: outside_text, corpora: [flickr30k]}
      pictures: {captioner: vision_language, corpora: [flickr30k], steps: 400}
    # `svo` is the paper's Tables 1 and 2, `captioning` its Table 3 and `frames` its Table 5.
    models:
      HVC: {captioner: factor_graph, bigrams: false, tables: [svo]}
      FGM: {captioner: factor_graph, pretrain: text, tables: [svo, captioning]}
      LSTM_flickr: {captioner: lstm, pretrain: flickr, steps: 0, tables: [svo]}
      LSTM_coco: {captioner: lstm, pretrain: coco, steps: 0, tables: [svo]}
      LSTM-YT: {captioner: lstm, tables: [svo, captioning, pretrained]}
      LSTM-YT_flickr: {captioner: lstm, pretrain: flickr, tables: [svo, captioning]}
      LSTM-YT_coco: {captioner: lstm, pretrain: coco, tables: [svo, captioning]}
      LSTM-YT_coco+flickr: {captioner: lstm, pretrain: coco+flickr, tables: [svo, captioning]}
      LSTM-frame_flickr: {captioner: lstm, pooling: single, pretrain: flickr, steps: 0, tables: [svo, frames]}
      LSTM-frame_coco: {captioner: lstm, pooling: single, pretrain: coco, steps: 0, tables: [svo, frames]}
      LSTM-YT-frame_flickr: {captioner: lstm, pooling: single, pretrain: flickr, tables: [svo, frames]}
      LSTM-YT-frame_coco: {captioner: lstm, pooling: single, pretrain: coco, tables: [svo, frames]}
      LSTM-YT-frame_coco+flickr: {captioner: lstm, pooling: single, pretrain: coco+flickr, tables: [svo, frames]}
      SmolVLM2: {captioner: vision_language, steps: 0, tables: [pretrained]}
      SmolVLM2-tuned: {captioner: vision_language, pretrain: pictures, tables: [pretrained]}
  coco:
    reader: vidcap.datasets.coco:Coco
    folds: official  # COCO 2014's training and validation images.
    features: {backbone: alexnet, every: 10}
  flickr30k:
    reader: vidcap.datasets.flickr30k:Flickr30k
    folds: official  # 1,000 images are held out.
    features: {backbone: alexnet, every: 10}
