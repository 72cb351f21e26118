"""A model, with all that it takes to use it on a video file."""

import logging
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from vidcap.captioning.fitted_writer import FittedWriter
from vidcap.captioning.hearing import Hearing, NotEnglish
from vidcap.captioning.media import duration_of, local_video
from vidcap.captioning.screen import are_few
from vidcap.captioning.spans import Segments, Span, given_spans, with_given_words
from vidcap.captioning.step import NoSteps, Step
from vidcap.captioning.thumbnails import has_picture
from vidcap.errors import VidcapError
from vidcap.experiment.fitted import FittedModel, open_model
from vidcap.experiment.shipped import SHIPPED
from vidcap.speech.captions import is_caption_file
from vidcap.speech.words import Word

if TYPE_CHECKING:
    from vidcap.captioning.screen.steps import Screen
    from vidcap.captioning.writing import StepWriter

NAMED = {"youcook2": SHIPPED / "captioner", "picture": SHIPPED / "picture"}

FilePath = str | os.PathLike[str]

log = logging.getLogger(__name__)


class VideoCaptioner:
    """Each network is loaded when it is first needed, and kept."""

    def __init__(self, model: FilePath | None = None) -> None:
        self._hearing = Hearing()
        if model is None:
            self.folder, self._fitted = SHIPPED / "writer", None
            self.description = {"source": "vidcap.captioning.writing:StepWriter"}
        else:
            fitted = open_model(NAMED.get(model, model) if isinstance(model, str) else model)
            self.folder, self._fitted = (
                fitted.folder,
                FittedWriter(fitted, SHIPPED / "steps", SHIPPED / "writer"),
            )
            self.description = dict(fitted.description)

    def describe(self, speech: Sequence[str]) -> list[str]:
        """A text for each step of one video, from what is said in each, in order."""
        if isinstance(speech, str) or not all(isinstance(text, str) for text in speech):
            raise VidcapError("describe takes a list of texts: the speech of each step, in order.")
        return self._writer.describe(speech)

    def caption(
        self,
        video: FilePath,
        transcript: FilePath | None = None,
        segments: Segments | None = None,
        screen: bool | None = None,
    ) -> list[Step]:
        """The steps of a video, a transcript or a URL. `segments` is a file of times, or pairs of seconds.

        The text on the `screen` is read always, never, or by default where the speech gives few steps.
        """
        path = local_video(video)
        length = float("inf") if is_caption_file(path) else duration_of(path)
        spans = None if segments is None else given_spans(segments, length)
        if self._fitted or is_caption_file(path):
            if screen:
                raise VidcapError(
                    "--screen needs a video and the default model. Leave it out, or give those."
                )
            screen = False
        if self._fitted and [*self._fitted.model.inputs] == ["video"]:
            steps = _described(self._fitted.model, path, length, spans)
        elif self._fitted and not self._fitted.hears:
            steps = self._fitted.steps_at([], spans or [(0, length)], path)
        else:
            steps = self._told(path, Path(transcript) if transcript else None, spans, length, screen)
        return steps if segments is None else with_given_words(steps, segments)

    def _told(
        self,
        path: Path,
        transcript: Path | None,
        spans: list[Span] | None,
        length: float,
        screen: bool | None,
    ) -> list[Step]:
        """What is said, and what is shown."""
        # A user's own model, on the user's own times, may know any language.
        any_language = spans is not None and self._fitted is not None and self._fitted.is_users_own
        words: list[Word] = []
        steps, failure = [], None
        try:
            words, source = self._hearing.words(path, transcript, any_language)
            steps = self.caption_words(words, source, spans, path, length)
        except NoSteps as error:
            failure = error
        if screen or (screen is None and are_few(steps, spans, length) and has_picture(path)):
            heard = None if isinstance(failure, NotEnglish) else words
            steps = self._screen.steps(path, length, steps, heard, spans, is_asked=bool(screen))
            if heard == [] and not any(step["text"] for step in steps):
                return self._seen(path, length, spans)
        if failure and not any(step["text"] for step in steps):
            raise failure
        for step in (step for step in steps if not step["text"]):
            what = "No instruction" if step["said"] else "Nothing"
            log.warning(
                "%s is said from %.1f to %.1f s, so that step is empty.", what, step["start"], step["end"]
            )
        return steps

    def _seen(self, path: Path, length: float, spans: list[Span] | None) -> list[Step]:
        try:
            steps = _described(self._picture_model, path, length, spans)
        except NoSteps as error:
            raise NoSteps(f"{path} holds no speech, and no steps as text. {error}") from None
        log.warning("%s neither says nor writes steps. These are a model's descriptions of its scenes.", path)
        return steps

    def caption_words(
        self,
        words: Sequence[Word],
        source: Path,
        spans: Sequence[Span] | None = None,
        video: Path | None = None,
        length: float = float("inf"),
    ) -> list[Step]:
        """From timed words, which came from the file `source`."""
        if not words:
            raise NoSteps(
                f"{source} holds no speech, and steps come from what is said or written on the screen."
            )
        if spans is None:
            if steps := self._writer.found_steps(words, length, video):
                return steps
            raise NoSteps(
                f"No step was found in the speech of {source}: it does not seem to tell how to do something. "
                "To give your own times, use --segments. To describe what is seen, use --model picture."
            )
        steps = self._writer.steps_at(words, spans, video)
        if not any(step["said"] for step in steps):
            raise NoSteps(f"Nothing is said in {source} at the given times. Check that they are in seconds.")
        return steps

    @cached_property
    def _picture_model(self) -> FittedModel:
        return open_model(NAMED["picture"])

    @cached_property
    def _screen(self) -> Screen:
        from vidcap.captioning.screen.steps import Screen

        return Screen(lambda: cast("StepWriter", self._writer).tagger)

    @cached_property
    def _writer(self) -> FittedWriter | StepWriter:
        if self._fitted:
            return self._fitted
        from vidcap.captioning.writing import StepWriter

        return StepWriter(self.folder)


def _described(model: FittedModel, path: Path, length: float, spans: list[Span] | None) -> list[Step]:
    from vidcap.captioning.descriptions import described_steps  # A transcript needs none of its imports.

    return described_steps(model, path, length, spans)
