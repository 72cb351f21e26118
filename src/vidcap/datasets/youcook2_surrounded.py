"""YouCook2 with the words around each step too: cooks often name a thing just before they use it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vidcap.datasets.base import Source
from vidcap.datasets.youcook2 import SPEECH, WHOLE_TRANSCRIPTS, YouCook2
from vidcap.segments import Segment

SURROUNDING_WORDS = 8  # On each side.


class SurroundedYouCook2(YouCook2):
    on_youtube = False

    def annotations(self, data: Path | None) -> dict[str, Source]:
        return super().annotations(data) | {"speech": SPEECH, "transcripts": WHOLE_TRANSCRIPTS}

    def read(self, files: dict[str, Path]) -> list[Segment]:
        said = self.read_speech(files["speech"])
        segments = [replace(each, speech=said.get(each.id, "")) for each in super().read(files)]
        return surrounded(segments, files["transcripts"])

    def has_speech(self) -> bool:
        return True


def surrounded(segments: Sequence[Segment], transcripts: Path) -> list[Segment]:
    """Each step's speech, between the nearest words of its whole transcript that are in no other step."""
    from vidcap.speech.alignment import aligned_videos

    longer = {}
    for steps, words, spans in aligned_videos(segments, transcripts):
        for at, (step, span) in enumerate(zip(steps, spans, strict=True)):
            if span:
                first, stop = span[0], span[1] + 1
                begin = max([0, first - SURROUNDING_WORDS, *(each[1] + 1 for each in spans[:at] if each)])
                end = min([stop + SURROUNDING_WORDS, *(each[0] for each in spans[at + 1 :] if each)])
                longer[step.id] = " ".join([*words[begin:first], step.speech, *words[stop:end]])
    return [replace(each, speech=longer.get(each.id, each.speech)) for each in segments]
