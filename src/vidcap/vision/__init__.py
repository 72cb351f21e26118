"""Frame features: decoding, backbones and their store."""
