"""Frame features: decoding, backbones and their store."""

FEATURES_VERSION = 1  # Raise it when the numbers change: cached features are then made again.
