"""Where each annotated step lies in its video's whole transcript, which has no times."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import NamedTuple

from vidcap.download.folders import walk
from vidcap.segments import Segment, by_video
from vidcap.speech.normal import plain_words
from vidcap.support.files import read_text

LEAST_WORDS, LEAST_MATCHED = 3, 0.3  # Of a step's words, so many and such a share must be found.
SLACK, DRIFT = 4, 0.15  # Two recognitions of a step may drift apart by so many words, plus this share.


class Aligned(NamedTuple):
    steps: list[Segment]  # Of one video.
    words: list[str]
    spans: list[tuple[int, int] | None]  # Each step's first and last word.


def aligned_videos(segments: Sequence[Segment], transcripts: Path) -> Iterator[Aligned]:
    """`transcripts` holds a `<video>.txt` for some videos, or is the repository that publishes them."""
    transcripts = next(transcripts.glob("*/youcook2/transcript"), transcripts)
    files = {Path(file.name).stem: Path(file.path) for file in walk(transcripts, (".txt",))}
    for video, steps in by_video(segments).items():
        if video in files:
            said = plain_words(read_text(files[video]))
            yield Aligned(steps, said, place([plain_words(step.speech) for step in steps], said))


def place(steps: Sequence[Sequence[str]], said: Sequence[str]) -> list[tuple[int, int] | None]:
    """Each step's span, if it is found. The steps are in order, and were heard by another recogniser."""
    # Of a phrase that is said twice, the matcher takes the earlier. So beginnings are sought backwards.
    from_end = _last_words([step[::-1] for step in steps[::-1]], said[::-1])[::-1]
    firsts = (None if each is None else len(said) - 1 - each for each in from_end)
    return [
        None if first is None or last is None or first > last else (first, last)
        for first, last in zip(firsts, _last_words(steps, said), strict=True)
    ]


def _last_words(steps: Sequence[Sequence[str]], said: Sequence[str]) -> list[int | None]:
    heard = [word for step in steps for word in step]
    blocks = SequenceMatcher(None, heard, said, autojunk=False).get_matching_blocks()
    matches = {ours + at: theirs + at for ours, theirs, size in blocks for at in range(size)}
    lasts = []
    for step, begin in zip(steps, accumulate(map(len, steps), initial=0), strict=False):
        # Each matched word says where the step ends. Chance matches say something far off.
        votes = [matches[begin + at] + len(step) - at for at in range(len(step)) if begin + at in matches]
        middle = median(votes or [0])
        agreed = [vote for vote in votes if abs(vote - middle) <= SLACK + DRIFT * len(step)]
        is_found = len(agreed) >= max(LEAST_WORDS, LEAST_MATCHED * len(step))
        lasts.append(min(agreed[-1], len(said)) - 1 if is_found else None)
    return lasts
