$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config.yaml explains each key.
type: object
additionalProperties: false
properties:
  run:
    $ref: "#/$defs/name"
    not: {const: reference}  # results/reference/ holds the published results.
  targets:
    type: array
    items: {enum: [youcook2, analyses, msvd, human, dense, development, pretrained, shipped, step_writer, page]}
  seed: {type: integer, minimum: 0}
  data: {type: [string, "null"]}
  table: {type: [string, "null"]}
  downloads: {type: string, minLength: 1}
  cache: {type: string, minLength: 1}
  synthetic:
    type: [object, "null"]
    additionalProperties: false
    properties:
      videos: {$ref: "#/$defs/count"}
      clips: {$ref: "#/$defs/count"}
      images: {$ref: "#/$defs/count"}
  shards: {$ref: "#/$defs/count"}
  threads_per_training: {$ref: "#/$defs/count"}
  tensorboard: {type: boolean}
  average: {enum: [segments, videos]}
  gpus:
    type: object
    additionalProperties: false
    properties:
      request: {type: boolean}
      jobs_each: {$ref: "#/$defs/count"}
  step_writer:
    type: object
    additionalProperties: false
    properties:
      model: {type: string}
      revision: {type: [string, "null"]}
      rank: {$ref: "#/$defs/count"}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      learning_rate: {type: number, exclusiveMinimum: 0}
      epochs: {$ref: "#/$defs/count"}
      batch_tokens: {$ref: "#/$defs/count"}
  step_finder:
    type: object
    additionalProperties: false
    properties:
      min_videos: {$ref: "#/$defs/count"}
      width: {$ref: "#/$defs/count"}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      rate: {type: number, exclusiveMinimum: 0}
      l2: {type: number, minimum: 0}
      batch_size: {$ref: "#/$defs/count"}
      steps: {$ref: "#/$defs/count"}
      evaluate_every: {$ref: "#/$defs/count"}
  download: {$ref: download.schema.yaml}
  speech: {$ref: speech.schema.yaml}
  features: {$ref: features.schema.yaml}
  human: {$ref: human.schema.yaml}
  analyses: {$ref: analyses.schema.yaml}
  captioners: {$ref: "#/$defs/shared"}
  finders: {$ref: "#/$defs/shared"}
  datasets:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      required: [reader]
      properties:
        reader: {type: string}
        options: {type: object}
        note: {type: [string, "null"]}
        folds:
          if: {type: string}
          then: {const: official}
          else: {$ref: "#/$defs/count"}
        seeds: {$ref: "#/$defs/count"}
        test_on: {enum: [test, dev]}
        choose_by: {type: string}
        metrics: {$ref: "tables.schema.yaml#/$defs/metrics"}
        speech: {enum: [transcribe, ready_made, null]}
        features: {$ref: "features.schema.yaml#/$defs/sampling"}
        names: {$ref: "tables.schema.yaml#/$defs/names"}
        tables: {$ref: "tables.schema.yaml#/$defs/tables"}
        models: {$ref: "#/$defs/models"}
        pretrainings: {$ref: "#/$defs/models"}
        finders: {$ref: "#/$defs/finders"}

$defs:
  name: {type: string, pattern: '^\w[\w+.-]*$'}
  count: {type: integer, minimum: 1}
  choices:
    type: object
    additionalProperties: {type: array, minItems: 1, uniqueItems: true}
  row:
    description: The keys that the workflow reads. The others are checked by the captioner's own schema.
    properties:
      inputs: {type: array, items: {enum: [speech, frames, objects, video, words]}}
      needs:
        type: object
        additionalProperties: false
        properties:
          gpu: {enum: [true, false, fit]}
          memory_mb: {$ref: "#/$defs/count"}
          minutes: {$ref: "#/$defs/count"}
          files: {type: array, items: {type: string}}
          hub:
            type: array
            items:
              type: [string, object]
              additionalProperties: false
              required: [model]
              properties:
                model: {type: string}
                revision: {type: [string, "null"]}
                files: {type: array, minItems: 1, items: {type: string}}
      tables: {type: array, items: {$ref: "#/$defs/name"}}
      grid: {$ref: "#/$defs/choices"}
      sweep: {$ref: "#/$defs/choices"}
      folds: {$ref: "#/$defs/count"}
      pretrain: {type: string}
      corpora: {type: array, minItems: 1, items: {type: string}}
  models:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      $ref: "#/$defs/row"
      type: [string, object, "null"]
      properties:
        captioner: {type: string}
      if: {required: [predictions], not: {required: [captioner]}}
      then: {$ref: "#/$defs/others_row"}
      else: {required: [captioner]}
  shared:
    type: object
    additionalProperties:
      $ref: "#/$defs/row"
      required: [source]
      properties:
        source: {type: string}
  finders:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      $ref: "#/$defs/row"
      type: [string, object, "null"]
      properties:
        finder: {type: string}
        captions: {type: [string, "null"]}
        inputs: {items: {enum: [words, frames, video]}}
      if: {required: [predictions], not: {required: [finder]}}
      then:
        additionalProperties: false
        properties:
          predictions: {type: string}
          system: {type: string}
          captions: {type: [string, "null"]}
          folds: {$ref: "#/$defs/count"}
      else: {required: [finder]}
  others_row:
    additionalProperties: false
    properties:
      predictions: {type: string}
      system: {type: string}
      tables: {type: array, items: {$ref: "#/$defs/name"}}
      folds: {$ref: "#/$defs/count"}
  small_captioners:
    constant: {properties: {sentence: {type: string}}}
    speech: {properties: {}}
    filtered_speech: {properties: {thresholds: {type: array, minItems: 1, items: {type: number}}}}
    retrieval: {properties: {match: {enum: [captions, speech]}}}
    outside_text: {properties: {}}
    shipped: {properties: {}}
    even: {properties: {steps: {type: [integer, "null"], minimum: 1}}}
