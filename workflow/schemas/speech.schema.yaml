$schema: https://json-schema.org/draft/2020-12/schema
description: The `speech` section.
type: object
additionalProperties: false
properties:
  sources:
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [files, youtube_api, youtube, whisper]}
  language: {type: string, pattern: "^[a-z]{2,3}$"}
  folders: {type: array, items: {type: string, minLength: 1}}
  whisper:
    type: object
    additionalProperties: false
    properties:
      model: {type: string, minLength: 1}
      device: {enum: [cpu, cuda]}
