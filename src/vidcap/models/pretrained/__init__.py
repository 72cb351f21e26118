"""Our own captioner: a published T5 with adapters, which reads the steps of a video together."""
