$schema: https://json-schema.org/draft/2020-12/schema
description: The `download` section. It has no key for a credential, since Snakemake stores the configuration.
type: object
additionalProperties: false
properties:
  media: {type: boolean}
  min_side: {type: integer, minimum: 1}
  videos_an_hour: {type: number, exclusiveMinimum: 0}
  waits: {type: array, items: {type: number, minimum: 0}}
  allow_pending: {type: boolean}
  retry_gone: {type: boolean}
  api_quota: {type: integer, minimum: 0}
