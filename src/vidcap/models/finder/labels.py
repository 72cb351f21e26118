"""The step finder's labels: steps as spans of a transcript's words."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from vidcap.segments import Segment
from vidcap.speech.alignment import aligned_videos

LEAST_PLACED = 0.6  # Of a video's steps. With fewer, the others would be taught as chatter.


class Labelled(NamedTuple):
    words: list[str]
    spans: list[tuple[int, int]]  # Each step's first and last word.


def labelled_videos(segments: Sequence[Segment], transcripts: Path) -> Iterator[Labelled]:
    for steps, words, spans in aligned_videos(segments, transcripts):
        placed = [*filter(None, spans)]
        if len(placed) >= LEAST_PLACED * len(steps):
            yield Labelled(words, placed)
