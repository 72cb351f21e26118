"""Data sets: where their files are, and how they become segments."""
