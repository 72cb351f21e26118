"""SmolVLM2 with LoRA: a sentence from a segment's pictures."""
