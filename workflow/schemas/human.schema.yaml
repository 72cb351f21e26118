$schema: https://json-schema.org/draft/2020-12/schema
description: Human evaluation. config.yaml explains each key.
type: object
additionalProperties: false
properties:
  answers: {type: string, minLength: 1}
  per_page: {type: integer, minimum: 1, maximum: 200}
  gold: {type: integer, minimum: 0, maximum: 50}
  ratings:
    type: object
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      required: [models]
      properties:
        models: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
        videos: {type: [integer, "null"], minimum: 1}
  captions:
    type: object
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      required: [table]
      properties:
        table: {type: string}
        videos: {type: [integer, "null"], minimum: 1}
