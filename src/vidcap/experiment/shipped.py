"""The networks that ship as `youcook2`, as rows of the workflow's tables. Nothing is fitted again."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from vidcap.errors import VidcapError
from vidcap.experiment.fitted import FittedModel
from vidcap.experiment.store import SCORE, describe_model, load_state
from vidcap.models.base import Captioner, Finder, Found, Job, State, Video
from vidcap.segments import Segment

SHIPPED = Path(__file__).parents[1] / "shipped"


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

    def find(self, state: State, videos: Sequence[Video]) -> list[Found]:
        from vidcap.models.finder.finder import Finder

        finder = Finder(load_state(SHIPPED / "steps"))
        return [finder.spans(video.words or (), video.duration) for video in videos]


def _check_split(train: Iterable[Segment]) -> None:
    if any(each.split == "test" for each in train):
        raise VidcapError(
            "The shipped networks learnt from YouCook2's official training videos, on which random folds "
            "would test them. Set `folds: official`."
        )
