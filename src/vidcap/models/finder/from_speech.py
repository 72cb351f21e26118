"""The network that finds steps in speech, as a plug-in, and its training."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from vidcap.errors import VidcapError
from vidcap.models.base import Finder, Found, Job, State, Video
from vidcap.models.finder import finder
from vidcap.models.finder.labels import Labelled
from vidcap.models.finder.network import SpanNetwork, cues
from vidcap.speech.normal import plain_timed
from vidcap.support.text import Vocabulary
from vidcap.training.optimisers import Adam
from vidcap.training.trainer import Schedule, new_network, train

NEVER_DROPPED = 100  # The commonest words: now, then, next, going, once.

Inputs = tuple[np.ndarray, torch.Tensor, torch.Tensor]  # A video's words as numbers, their cues, its spans.


@dataclass(frozen=True)
class FromSpeech(Finder):
    """config.yaml explains the settings, under `step_finder`."""

    min_videos: int
    width: int
    dropout: float
    rate: float
    l2: float
    batch_size: int
    steps: int
    evaluate_every: int

    def fit(self, train: Sequence[Video], dev: Sequence[Video], job: Job) -> State:
        videos, held_out = [*_labelled(train)], [*_labelled(dev)]
        if not videos or not held_out:
            raise VidcapError("Nothing is said in the training or development steps. Check the transcripts.")
        return self.fit_labelled(videos, held_out, job)

    def load(self, state: State) -> finder.Finder:
        return finder.Finder(state)

    def find(self, state: finder.Finder, videos: Sequence[Video]) -> list[Found]:
        return state.find(videos)

    def fit_labelled(self, videos: Sequence[Labelled], dev: Sequence[Labelled], job: Job) -> State:
        counts = Counter(word for video in videos for word in set(video.words))
        known = sorted(
            (word for word, n in counts.items() if n >= self.min_videos),
            key=lambda word: (-counts[word], word),
        )
        vocabulary = Vocabulary(known)
        network = new_network(partial(SpanNetwork, len(vocabulary), self.width, self.dropout), job.seed)

        device = network.out.weight.device

        def inputs(video: Labelled) -> Inputs:
            numbers = np.array([*map(vocabulary.number, video.words)])
            return numbers, cues(video.words).to(device), torch.tensor(video.spans, device=device)

        examples, dev_examples = [*map(inputs, videos)], [*map(inputs, dev)]

        def loss_of(example: Inputs, dropped: np.ndarray | None = None) -> torch.Tensor:
            numbers, *others = example
            if dropped is not None:
                numbers = np.where(dropped[numbers] & (numbers >= NEVER_DROPPED), Vocabulary.UNKNOWN, numbers)
            return network.loss(torch.tensor(numbers, device=device), *others)

        def loss(numbers: np.ndarray, generator: np.random.Generator) -> torch.Tensor:
            # Word dropout makes it rely on discourse markers, which all domains share.
            shares = generator.random(len(numbers)) ** 2
            dropped = generator.random((len(numbers), len(vocabulary))) < shares[:, None]
            return torch.stack(
                [loss_of(examples[number], each) for number, each in zip(numbers, dropped, strict=True)]
            ).mean()

        return {"vocabulary": known, "width": self.width} | train(
            network,
            Adam(network.parameters(), self.rate, self.l2),
            loss,
            len(videos),
            lambda: -float(sum(map(loss_of, dev_examples))) / len(dev),
            Schedule(
                self.steps,
                self.batch_size,
                self.evaluate_every,
                average_over=self.evaluate_every,
            ),
            job,
            measure="Log-likelihood per video",
        )


def _labelled(videos: Sequence[Video]) -> Iterator[Labelled]:
    for video in videos:
        words = plain_timed(video.words or ())
        place = partial(bisect_left, [each.start for each in words])
        spans = [(place(step.start or 0), place(step.end or 0) - 1) for step in video.steps]
        if spans := [(first, last) for first, last in spans if first <= last]:
            yield Labelled([each.word for each in words], spans)
