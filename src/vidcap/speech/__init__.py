"""Timed words, from caption files, YouTube or Whisper."""

TRANSCRIPTS_VERSION = (
    1  # Raise it when the same file would give other words: cached transcripts are then redone.
)
