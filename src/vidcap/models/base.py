"""What a model must do for the workflow to fit, score and report it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vidcap.segments import Segment

# All that fitting learnt. Values that are NumPy arrays are stored as safetensors, and the rest as JSON.
State = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """The circumstances of one fitting."""

    seed: int = 0
    checkpoint: Path | None = None  # Where unfinished work may be kept, to resume from.
    pretrained: State | None = None  # The state to start from, for a model with `pretrain`.
    later_captions: Sequence[str] = ()  # While pretraining: the training captions of the data set to come.


class Captioner(ABC):
    """Built with its settings in the configuration as keyword arguments."""

    @abstractmethod
    def fit(self, train: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        """Learn from `train`. `dev` is for choices, such as when to stop."""

    @abstractmethod
    def caption(self, state: State, segments: Sequence[Segment]) -> list[str]:
        """A caption for each segment. Their reference captions are withheld."""
