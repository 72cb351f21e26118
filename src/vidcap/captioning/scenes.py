"""Cutting a video into scenes, where its picture changes far more than it does around that moment."""

import math
from bisect import bisect, insort
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from vidcap.captioning.spans import Span
from vidcap.errors import VidcapError
from vidcap.support.hardware import cores
from vidcap.support.progress import Progress
from vidcap.vision.pictures import Unreadable
from vidcap.vision.sampling import Sampling, nearest
from vidcap.vision.video import read_video

LOOKS_A_SECOND, THUMBNAIL = 2, (48, 27)
CUT = 12  # Levels of 255 by which the mean change exceeds the usual one.
NEIGHBOURS = 3  # Changes on each side that say what is usual.
# A picture is blank if this share of it is within so many levels of one colour. That takes in slides and
# charts, of which a model writes nonsense.
BLANK_SHARE, SAME_COLOUR = 0.8, 6
SHORTEST, LONGEST = 2.5, 30  # Seconds.
# Each description takes seconds, so only the clearest cuts are kept: one for so many seconds, or a few.
SECONDS_A_CUT, FEW_CUTS = 10, 11


class Scenes:
    def __init__(self, video: Path, length: float) -> None:
        self.length = length
        looks: list[tuple[float, float]] = []  # Each one's change from the last, and its plain share.
        last = None
        try:
            with Progress("Finding scenes", length, unit="s") as bar:
                for item in read_video(video, Sampling(fps=LOOKS_A_SECOND).choose, lambda: None, cores()):
                    if isinstance(item, np.ndarray):
                        self.times, looks, last = np.unique(item), [], None
                        continue
                    small = np.array(item.resize(THUMBNAIL, Image.Resampling.BOX), np.float32)
                    change = 0 if last is None else np.abs(small - last).mean()
                    bar.reach(min(self.times[len(looks)], length))
                    looks.append((change, _plain_share(item)))
                    last = small
        except Unreadable as cause:
            raise VidcapError(f"Cannot read the picture of {video}: {cause}.") from None
        self.changes, self.plain_shares = np.array(looks).T

    def spans(self) -> list[Span]:
        around = np.lib.stride_tricks.sliding_window_view(
            np.pad(self.changes, NEIGHBOURS), 2 * NEIGHBOURS + 1
        )
        strengths = self.changes - np.median(around, 1)
        bounds = [0, self.length]
        for at in np.argsort(-strengths, stable=True):
            if strengths[at] < CUT or len(bounds) - 2 >= max(FEW_CUTS, self.length / SECONDS_A_CUT):
                break
            time = float(self.times[at])
            place = bisect(bounds, time)
            if all(abs(time - bound) >= SHORTEST for bound in bounds[place - 1 : place + 1]):
                insort(bounds, time)
        parts = (np.linspace(a, b, math.ceil((b - a) / LONGEST) + 1).tolist() for a, b in pairwise(bounds))
        return [span for each in parts for span in pairwise(each)]

    def are_blank(self, spans: Sequence[Span]) -> list[bool]:
        """At each one's middle, which is what a model is shown."""
        return (self.plain_shares[nearest(self.times, np.mean(spans, 1))] >= BLANK_SHARE).tolist()


def _plain_share(picture: Image.Image) -> float:
    pixels = np.array(picture.resize(THUMBNAIL, Image.Resampling.NEAREST), np.int16).reshape(-1, 3)
    return float((np.abs(pixels - np.median(pixels, 0)).max(1) <= SAME_COLOUR).mean())
