"""A fitted step finder."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch

from vidcap.models.base import Found, State, Video
from vidcap.models.finder.choosing import by_pace, candidates, choose
from vidcap.models.finder.network import CUES, SpanNetwork, cues
from vidcap.segments import TimedWord
from vidcap.speech.normal import plain_timed
from vidcap.speech.words import Word
from vidcap.support.text import Vocabulary
from vidcap.training.trainer import WEIGHT, stored_network

# On held-out training videos, it gives the best F1 of those tried, and about the true number of steps.
MIN_EXPECTED_MATCH = 0.15
MARGIN = 1.0  # Seconds. The work begins a little before its words, and goes on after them.


class Finder:
    def __init__(self, state: State) -> None:
        self.vocabulary = Vocabulary(state["vocabulary"])
        self.network = stored_network(
            partial(SpanNetwork, len(self.vocabulary), state["width"], 0), _migrated(state)
        ).cpu()

    def find(self, videos: Sequence[Video]) -> list[Found]:
        return [self.spans(video.words or (), video.duration) for video in videos]

    def spans(self, words: Sequence[TimedWord], length: float) -> list[tuple[float, float]]:
        """The times of the steps. None runs into the next, or past the video's `length`."""
        plain = plain_timed(words)
        said = [(step[0].start, step[-1].end) for step in self.steps(plain)] if plain else []
        between = [min((end + start) / 2, start, length) for (_, end), (start, _) in pairwise(said)]
        spans = [
            (max(start - MARGIN, earliest), min(end + MARGIN, latest))
            for (start, end), (earliest, latest) in zip(said, pairwise([0, *between, length]), strict=False)
        ]
        return [(start, end) for start, end in spans if start < end]

    @torch.inference_mode()
    def steps(self, words: Sequence[Word]) -> list[Sequence[Word]]:
        """The words of each step. It takes one word or more, as `speech.normal` makes them."""
        texts, starts, ends = zip(*words, strict=True)
        numbers, times = torch.tensor([*map(self.vocabulary.number, texts)]), np.array([starts, ends])
        probabilities = by_pace(self.network.span_probabilities(numbers, cues(texts)).numpy(), *times)
        spans = choose(*candidates(probabilities, *times), MIN_EXPECTED_MATCH)
        return [words[first : last + 1] for first, last in spans]


def _migrated(state: State) -> State:
    """Release 0.2.0 knew only the first three cues. With weights of zero, the others change nothing."""
    place, bias = state[f"{WEIGHT}place.weight"], state[f"{WEIGHT}out.bias"]
    padded = np.pad(place, ((0, 0), (0, CUES - place.shape[1])))
    return {f"{WEIGHT}by_length": np.zeros_like(bias), **state, f"{WEIGHT}place.weight": padded}
