"""YouCook2 with only those validation videos whose whole speech is published with times."""

import re
from collections.abc import Iterator
from pathlib import Path

from vidcap.datasets.base import Source, on_github
from vidcap.datasets.captioned import laid_out_as
from vidcap.datasets.youcook2 import YouCook2
from vidcap.segments import Segment
from vidcap.speech.cues import Cue, Piece
from vidcap.speech.spoken import spoken_words
from vidcap.speech.words import Word
from vidcap.support.files import read_json

# From TimeChat (Ren et al. 2024). Its other fields hold the true steps, and are never read.
TIMED_SPEECH = Source(
    "youcook2/timechat_example_gt_file.json",
    on_github(
        "RenShuhuai-Andy/TimeChat",
        "a918705f6c0ef9bc642748a6b145a8bbe5e2a17c",
        "metrics/dvc/example_gt_file.json",
    ),
    "8b9691d7a590052099cd83cf4a4b66f6df24bdf66aa7046bf016dd81bd509d0b",
)
PHRASE = re.compile(r"<time_token_(\d+)>\s*<time_token_(\d+)>(.*?)(?=<time_token_|\Z)", re.DOTALL)
BINS = 99  # A token numbers one of so many equal parts of its video.


class TimedYouCook2(YouCook2):
    on_youtube = False

    def annotations(self, data: Path | None) -> dict[str, Source]:
        return super().annotations(data) | {"timed_speech": TIMED_SPEECH}

    def read(self, files: dict[str, Path]) -> list[Segment]:
        timed = _cues(files["timed_speech"])
        return [each for each in super().read(files) if each.split != "test" or each.video in timed]

    def has_words(self) -> bool:
        return True

    def read_words(self, files: dict[str, Path]) -> dict[str, list[Word]]:
        return {video: spoken_words(cues) for video, cues in _cues(files["timed_speech"]).items()}


def _cues(path: Path) -> dict[str, list[Cue]]:
    with laid_out_as(path, "TimeChat's example file"):
        return {
            each["image_id"].removesuffix(".mp4"): [*_phrases(each["asr_text"], each["duration"])]
            for each in read_json(path)["annotations"]
        }


def _phrases(text: str, duration: float) -> Iterator[Cue]:
    for *bins, said in PHRASE.findall(text):
        start, end = (min((int(number) + 0.5) / BINS, 1) * duration for number in bins)
        yield Cue(start, end, [[Piece(None, said.strip())]])
