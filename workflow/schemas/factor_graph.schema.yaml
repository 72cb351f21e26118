description: Settings of the `factor_graph` captioner.
properties:
  min_clips: {type: integer, minimum: 2}
  bigrams: {type: boolean}
  outside_weight: {type: number, minimum: 0, maximum: 1}
