"""Steps by a captioner that the workflow fitted, with the check after it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vidcap.captioning.check import Check
from vidcap.captioning.spans import Span
from vidcap.captioning.step import Step
from vidcap.errors import VidcapError
from vidcap.experiment.fitted import FittedModel
from vidcap.experiment.shipped import SHIPPED
from vidcap.experiment.store import load_state
from vidcap.segments import Segment
from vidcap.speech.captions import is_caption_file
from vidcap.speech.normal import plain_timed
from vidcap.speech.words import Word, said_between
from vidcap.support.hardware import cores

if TYPE_CHECKING:
    from vidcap.models.finder.finder import Finder
    from vidcap.models.writer.tagger import Tagger
    from vidcap.vision.extraction import Extractor


class FittedWriter:
    def __init__(self, model: FittedModel, finder: Path, writer: Path) -> None:
        """`finder` and `writer` are the folders of the networks that find steps and restore punctuation."""
        self.model, self._finder_folder, self._writer_folder = model, finder, writer
        self.hears = not {"speech", "words"}.isdisjoint(model.inputs)
        self.sees = not {"frames", "video"}.isdisjoint(model.inputs)
        self.is_users_own = model.folder.parent != SHIPPED
        # A user's model may rightly share no word with the speech: it may write headings, or translate.
        self._echoes_speech = not (self.is_users_own or self.sees)
        if "objects" in model.inputs:
            raise VidcapError(
                f"{model.folder} is an oracle, which needs the true captions. Choose another model."
            )
        if "frames" in model.inputs and not model.features:
            raise VidcapError(
                f"{model.folder} does not say how to make its features. Fit it again, on extracted ones."
            )

    def describe(self, speech: Sequence[str]) -> list[str]:
        """The model's own captions, unchecked, as benchmarks score them."""
        if self.sees or "words" in self.model.inputs:
            needed = "frames" if self.sees else "timed words"
            raise VidcapError(f"{self.model.folder} needs {needed} too. Call caption with the video.")
        return self.model.caption([Segment(str(at), "video", speech=text) for at, text in enumerate(speech)])

    def found_steps(self, words: Sequence[Word], length: float, video: Path | None) -> list[Step]:
        steps = self.steps_at(words, self._finder.spans(words, length), video)
        return [step for step in steps if step["text"]]

    def steps_at(self, words: Sequence[Word], spans: Sequence[Span], video: Path | None) -> list[Step]:
        captions = self.model.caption(self._segments(plain_timed(words), spans, video))
        starts = [each.start for each in words]
        ranges = [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in spans]
        check = self._check([each.word for each in words], captions, ranges)
        steps = []
        for (start, end), (first, stop), text in zip(spans, ranges, captions, strict=True):
            if first == stop and not self.sees:
                text = ""
            elif first < stop and (passage := check.passage_to_quote(text, first, stop)):
                text = check.quote(*passage)
            elif self._echoes_speech and check.is_invented(text, first, stop):
                text = ""
            steps.append(
                Step(
                    start=round(start, 2),
                    end=round(end, 2),
                    text=text,
                    said=said_between(words, start, end),
                    section="",
                    source="picture" if first == stop and self.sees else "speech",
                )
            )
        return steps

    def _check(self, words: list[str], captions: Sequence[str], ranges: Sequence[tuple[int, int]]) -> Check:
        """Without full stops a harmless "never" covers the next step too. Restoring them takes a network."""
        check = Check(words, has_style=True)
        spoken = ((text, *each) for text, each in zip(captions, ranges, strict=True) if each[0] < each[1])
        if not any(check.passage_to_quote(*each) for each in spoken):
            return check
        from vidcap.models.writer.punctuation import has_marks, punctuated

        if has_marks(words).all():
            return check
        return Check(punctuated(words, self._tagger(words)), has_style=True)

    def _segments(self, plain: Sequence[Word], spans: Sequence[Span], video: Path | None) -> list[Segment]:
        from vidcap.experiment.inputs import with_video

        segments = [
            Segment(str(at), "video", (), start, end, said_between(plain, start, end))
            for at, (start, end) in enumerate(spans)
        ]
        if self.sees and (video is None or is_caption_file(video)):
            raise VidcapError(f"{self.model.folder} looks at the picture. Give the video, not only {video}.")
        if video and "frames" in self.model.inputs:
            segments = self._with_frames(segments, video)
        return with_video(segments, video if "video" in self.model.inputs else None, plain)

    def _with_frames(self, segments: Sequence[Segment], video: Path) -> list[Segment]:
        from vidcap.vision.sampling import Sampling
        from vidcap.vision.segment_frames import with_frames

        assert self.model.features
        ((_, frames),) = self._extractor({"video": video}, Sampling(**self.model.features["sampling"]))
        if isinstance(frames, str):
            raise VidcapError(f"Cannot read {video}: {frames}.")
        return [with_frames(segment, frames) for segment in segments]

    @cached_property
    def _finder(self) -> Finder:
        from vidcap.models.finder.finder import Finder

        return Finder(load_state(self._finder_folder))

    @cached_property
    def _tagger(self) -> Tagger:
        from vidcap.models.writer.tagger import Tagger

        return Tagger(load_state(self._writer_folder))

    @cached_property
    def _extractor(self) -> Extractor:
        from vidcap.vision.extraction import Extractor, cached_backbone

        made = self.model.features
        assert made
        backbone = cached_backbone(made["backbone"], made["weights"] and Path(made["weights"]).expanduser())
        return Extractor(backbone, min(4, cores()), made["precision"])
