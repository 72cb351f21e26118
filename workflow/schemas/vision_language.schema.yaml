description: Settings of the `vision_language` captioner.
properties:
  model: {type: string}
  revision: {type: [string, "null"]}
  prompt: {type: string, minLength: 1}
  pictures: {type: integer, minimum: 1, maximum: 64}
  rank: {type: integer, minimum: 1}
  rate: {type: number, exclusiveMinimum: 0}
  batch_size: {type: integer, minimum: 1}
  captions_together: {type: integer, minimum: 1}
  steps: {type: integer, minimum: 0}
  evaluate_every: {type: integer, minimum: 1}
  dev_limit: {type: integer, minimum: 1}
  beam: {type: integer, minimum: 1}
  precision: {enum: [float32, fastest]}
