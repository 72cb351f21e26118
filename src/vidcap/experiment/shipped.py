"""The networks that ship as `youcook2`, as rows of the workflow's tables. Nothing is fitted again."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from vidcap.errors import VidcapError
from vidcap.experiment.fitted import FittedModel
from vidcap.experiment.store import SCORE, describe_model, load_state
from vidcap.models.base import Captioner, Finder, Found, Job, State, Video
from vidcap.segments import Segment
from vidcap.support.fingerprint import PACKAGE

if TYPE_CHECKING:
    from vidcap.models.finder import finder

SHIPPED = PACKAGE / "shipped"


class ShippedCaptioner(Captioner):
    def fit(self, train: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        _check_split(train)
        return {SCORE: describe_model(SHIPPED / "captioner")[SCORE]}

    def load(self, state: State) -> FittedModel:
        return FittedModel(SHIPPED / "captioner")

    def caption(self, state: FittedModel, segments: Sequence[Segment]) -> list[str]:
        return state.caption(segments)


class ShippedFinder(Finder):
    def fit(self, train: Sequence[Video], dev: Sequence[Video], job: Job) -> State:
        _check_split(step for video in train for step in video.steps)
        return {}

    def load(self, state: State) -> finder.Finder:
        from vidcap.models.finder import finder

        return finder.Finder(load_state(SHIPPED / "steps"))

    def find(self, state: finder.Finder, videos: Sequence[Video]) -> list[Found]:
        return state.find(videos)


def _check_split(train: Iterable[Segment]) -> None:
    if any(each.split == "test" for each in train):
        raise VidcapError(
            "The shipped networks learnt from YouCook2's official training videos, on which random folds "
            "would test them. Set `folds: official`."
        )
