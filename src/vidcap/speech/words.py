"""The timed word, which every source of speech gives."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple


class Word(NamedTuple):
    word: str
    start: float  # Seconds from the start of playback.
    end: float


def said_between(words: Sequence[Word], start: float | None, end: float | None) -> str:
    """The words, which are in order of time, that begin in the span. Caption files give only beginnings."""
    first = 0 if start is None else bisect_left(words, start, key=attrgetter("start"))
    last = len(words) if end is None else bisect_left(words, end, key=attrgetter("start"))
    return " ".join(word.word for word in words[first:last])
