"""Timed words, from caption files, YouTube or Whisper."""
