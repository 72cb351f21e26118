description: Settings of the `pretrained` captioner.
properties:
  model: {type: string}
  revision: {type: [string, "null"]}
  rank: {type: integer, minimum: 1}
  members: {type: integer, minimum: 1}
  context: {type: boolean}
  precision: {enum: [fastest, mixed]}
  rate: {type: number, exclusiveMinimum: 0}
  batch_size: {type: integer, minimum: 1}
  steps: {type: integer, minimum: 1}
  most_epochs: {type: integer, minimum: 1}
  evaluate_every: {type: integer, minimum: 1}
  dev_limit: {type: integer, minimum: 1}
  speech_tokens: {type: integer, minimum: 1, maximum: 512}
  samples: {type: integer, minimum: 1, maximum: 256}
  temperature: {type: number, minimum: 0.1}
  keep_captions: {type: boolean}
