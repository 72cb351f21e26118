"""Caption metrics and their statistics."""
