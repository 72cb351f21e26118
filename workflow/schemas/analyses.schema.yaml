$schema: https://json-schema.org/draft/2020-12/schema
description: The YouCook2 paper's other experiments. config.yaml explains each key.
type: object
additionalProperties: false
properties:
  not_objects: {type: array, items: {type: string}}
  examples: {type: integer, minimum: 1, maximum: 10}
  min_captions: {type: integer, minimum: 1}
  word_classifier:
    type: object
    additionalProperties: false
    properties:
      width: {type: integer, minimum: 1}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      rate: {type: number, exclusiveMinimum: 0}
      l2: {type: number, minimum: 0}
      batch_size: {type: integer, minimum: 1}
      steps: {type: integer, minimum: 1}
      evaluate_every: {type: integer, minimum: 1}
      patience: {type: [integer, "null"], minimum: 1}
      min_count: {type: integer, minimum: 1}
