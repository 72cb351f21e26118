"""Steps from the picture alone: a description of each scene, and never an order."""

import re
from collections.abc import Sequence
from pathlib import Path

from vidcap.captioning.scenes import Scenes
from vidcap.captioning.spans import Span
from vidcap.captioning.step import NoSteps, Step
from vidcap.captioning.thumbnails import has_picture
from vidcap.errors import VidcapError
from vidcap.experiment.fitted import FittedModel
from vidcap.experiment.inputs import with_video
from vidcap.segments import Segment
from vidcap.speech.captions import is_caption_file

# An order begins with a verb. A model may copy one from the picture, or have learnt them from a user's table.
SUBJECT = re.compile(
    r"(?:an?|the|two|three|four|five|some|several|many|someone|somebody|people|men|women|children|kids|there)\s",
    re.IGNORECASE,
)


def described_steps(
    model: FittedModel, video: Path, length: float, spans: Sequence[Span] | None = None
) -> list[Step]:
    """Of scenes, blank ones are left out and like ones joined. The user's own `spans` all stay."""
    if is_caption_file(video) or not has_picture(video):
        raise VidcapError(f"{video} has no picture to describe. Give a video, or another model.")
    scenes = Scenes(video, length)
    times = spans or scenes.spans()
    shown = [span for span, is_blank in zip(times, scenes.are_blank(times), strict=True) if not is_blank]
    if not shown:
        where = " at the given times" if spans else ""
        raise NoSteps(
            f"The picture of {video} is blank or only slides{where}, so there is nothing to describe."
        )
    segments = [Segment(str(at), "video", (), start, end) for at, (start, end) in enumerate(shown)]
    texts = dict(zip(shown, model.caption(with_video(segments, video)), strict=True))
    steps: list[Step] = []
    for start, end in spans or shown:
        text = as_description(texts.get((start, end), ""))
        start, end = round(start, 2), round(end, 2)
        if not spans and steps and (steps[-1]["text"], steps[-1]["end"]) == (text, start):
            steps[-1]["end"] = end
        else:
            steps.append(Step(start=start, end=end, text=text, said="", section="", source="picture"))
    return steps


def as_description(text: str) -> str:
    return f"Seen: {text}" if text and not SUBJECT.match(text) else text
