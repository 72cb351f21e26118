"""Flan-T5 fine-tuned with LoRA: what it reads, how it is fitted, and how it captions."""

import itertools
import logging
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from vidcap.models.base import Captioner, Job, State
from vidcap.models.int8 import uses_int8
from vidcap.models.notices import holds_captions
from vidcap.models.pretrained.averaging import average
from vidcap.models.pretrained.consensus import Consensus, idf_table
from vidcap.models.pretrained.draws import Draw, in_words
from vidcap.models.pretrained.migration import migrated
from vidcap.models.pretrained.network import END, Video, VideoT5
from vidcap.models.pretrained.optimiser import MuonAndAdam
from vidcap.models.pretrained.published import TOKENIZER, WEIGHTS
from vidcap.models.pretrained.sampling import sample
from vidcap.models.weights_file import WeightsFile
from vidcap.segments import Segment, by_video
from vidcap.speech.normal import plain_words
from vidcap.support.hardware import best_device
from vidcap.support.hub import model_file
from vidcap.support.progress import progress
from vidcap.support.text import words
from vidcap.training.selection import rouge_l
from vidcap.training.trainer import WEIGHT, Schedule, new_network, stored_network, train

MAX_STEPS = 16  # Read together. No video of YouCook2 has more, and attention's cost is quadratic.
EDGE = 3  # The first and last so many steps of a video each have a one-hot feature.
MEASURE = "Log-likelihood per token"
POSITION_FEATURES = 2 * EDGE + 4
# Filler words. They are about a fifth of the speech's tokens, and so of the encoder's time.
FILLER = re.compile(
    r"(?<![\w'-])(?:(?:going|want|need|have) to|gonna|wanna|go ahead and|(?:kind|sort) of"
    r"|you know|all right|little bit of"
    r"|(?:i|we|you|they|it|that|there|here|what|let)'(?:m|re|ve|ll|d|s)|a|i|we|you|so|just|really|very|actually"
    r"|basically|ok|okay|alright|yeah|oh|guys|am|are|will)(?![\w'-])"
)

log = logging.getLogger(__name__)


class Example(NamedTuple):
    video: Video
    captions: list[list[list[int]]]  # The tokens of each caption of each step.

    def targets(self, turn: int = 0) -> list[list[int]]:
        return [each[turn % len(each)] for each in self.captions]


class Loaded(NamedTuple):
    state: State
    network: VideoT5
    tokenizer: Tokenizer
    consensus: Consensus


@dataclass(frozen=True, kw_only=True)
class Pretrained(Captioner):
    """config.yaml explains the settings."""

    model: str
    revision: str | None
    rank: int
    members: int
    context: bool
    rate: float  # The peak learning rate.
    batch_size: int
    steps: int
    most_epochs: int
    evaluate_every: int
    dev_limit: int
    speech_tokens: int
    samples: int
    temperature: float
    keep_captions: bool = False
    precision: Literal["fastest", "mixed"] = "fastest"

    def fit(self, train_set: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        tokenizer = self._tokenizer()
        captions = [text for segment in train_set for text in segment.captions]
        state = {
            "caption_tokens": sorted(
                {token for text in captions for token in _encode(tokenizer, words(text))}
            ),
            "idf": idf_table(captions),
            "captions": sorted(" ".join(words(text)) for text in captions) if self.keep_captions else [],
            **_frame_statistics(train_set),
        }
        if self.keep_captions:
            state |= holds_captions(len(captions))
        groups, dev_groups = [*runs_of_steps(train_set)], [*runs_of_steps(dev)][: self.dev_limit]
        examples, dev_examples = (
            [self._example(tokenizer, state, steps) for steps in each] for each in (groups, dev_groups)
        )
        members = [self._train(state, examples, dev_examples, job, number) for number in range(self.members)]
        weights = [{key: each[key] for key in each if key.startswith(WEIGHT)} for each in members]
        state |= members[0] | {key: value.astype(np.float16) for key, value in average(weights).items()}
        network = self._fitted(state)
        greedy = [
            tokenizer.decode(each[0].tokens)
            for video, _ in dev_examples
            for each in sample(network, video, 1, 1)
        ]
        return {**state, "dev_rouge_l": rouge_l(greedy, [*itertools.chain(*dev_groups)])}

    def load(self, state: State) -> Loaded:
        state = migrated(state)
        consensus = Consensus(state["idf"], state["captions"])
        return Loaded(state, self._fitted(state), self._tokenizer(), consensus)

    def caption(self, loaded: Loaded, segments: Sequence[Segment]) -> list[str]:
        return [*map(loaded.consensus, self.draw(loaded, segments))]

    def draw(self, loaded: Loaded, segments: Sequence[Segment]) -> list[list[Draw]]:
        """Each segment's sampled captions, of which the first is usually the greedy one."""
        state, network, tokenizer, _ = loaded
        drawn: dict[str, list[Draw]] = {}
        for steps in progress([*runs_of_steps(segments)], "Captioning"):
            video = self._video(tokenizer, state, steps)
            if (
                all(len(tokens) == 1 for tokens in video.speech)
                and not video.features[:, POSITION_FEATURES:].any()
            ):
                drawn |= {segment.id: [Draw([], [])] for segment in steps}  # Anything more would be invented.
                continue
            captions = sample(network, video, self.samples, self.temperature)
            for segment, each in zip(steps, captions, strict=True):
                drawn[segment.id] = in_words(each, tokenizer)
        return [drawn[segment.id] for segment in segments]

    def _train(
        self, state: State, examples: Sequence[Example], dev: Sequence[Example], job: Job, member: int
    ) -> State:
        checkpoint = job.checkpoint and job.checkpoint.with_stem(f"{job.checkpoint.stem}-{member}")
        tensorboard = job.tensorboard and job.tensorboard / f"member-{member + 1}"
        job = replace(job, seed=job.seed + member, checkpoint=checkpoint, tensorboard=tensorboard)
        network = new_network(lambda: self._network(state), job.seed)
        network.prepare(merge=False)
        # A fixed divisor, so that the tokens of a short video count no more than those of a long one.
        mean_tokens = self.batch_size * _tokens(examples) / len(examples)

        def loss(numbers: np.ndarray, generator: np.random.Generator) -> torch.Tensor:
            chosen = [examples[number] for number in numbers]
            wanted = [each.targets(int(generator.integers(2**30))) for each in chosen]
            return network.loss([each.video for each in chosen], wanted) / mean_tokens

        def dev_likelihood() -> float:
            return -sum(float(network.loss([each.video], [each.targets()])) for each in dev) / _tokens(dev)

        length = min(self.steps, math.ceil(self.most_epochs * len(examples) / self.batch_size))
        optimiser = MuonAndAdam(dict(network.named_parameters()), self.rate, length)
        schedule = Schedule(length, self.batch_size, self.evaluate_every)
        log.info("LoRA adapter %d of %d", member + 1, self.members)
        return train(network, optimiser, loss, len(examples), dev_likelihood, schedule, job, measure=MEASURE)

    def _fitted(self, state: State) -> VideoT5:
        network = stored_network(lambda: self._network(state), state)
        network.prepare(merge=True, in_int8=uses_int8(self.precision, best_device()))
        return network

    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(model_file(self.model, TOKENIZER, self.revision)))

    def _network(self, state: State) -> VideoT5:
        weights = WeightsFile(model_file(self.model, WEIGHTS, self.revision))
        features = POSITION_FEATURES + len(state.get("frame_mean", ()))
        return VideoT5(weights, self.rank, features, state["caption_tokens"], self.context)

    def _example(self, tokenizer: Tokenizer, state: State, steps: Sequence[Segment]) -> Example:
        captions = [[_encode(tokenizer, words(text)) for text in each.captions] for each in steps]
        return Example(self._video(tokenizer, state, steps), captions)

    def _video(self, tokenizer: Tokenizer, state: State, steps: Sequence[Segment]) -> Video:
        said = [FILLER.sub("", " ".join(plain_words(each.speech))) for each in steps]
        speech = [_encode(tokenizer, text.split(), self.speech_tokens) for text in said]
        features = [
            [*_position_features(number, len(steps), len(speech[number])), *_frame_features(state, segment)]
            for number, segment in enumerate(steps)
        ]
        return Video(speech, torch.tensor(features, dtype=torch.float32, device=best_device()))


def runs_of_steps(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    """Each video's segments in order of time, those of a long one in equal parts."""
    for steps in by_video(segments).values():
        parts = math.ceil(len(steps) / MAX_STEPS)
        for part in range(parts):
            yield steps[part * len(steps) // parts : (part + 1) * len(steps) // parts]


def _tokens(examples: Sequence[Example]) -> int:
    return sum(len(tokens) for each in examples for tokens in each.targets())


def _encode(tokenizer: Tokenizer, said: Sequence[str], limit: int | None = None) -> list[int]:
    return [*tokenizer.encode(" ".join(said[:limit]), add_special_tokens=False).ids[:limit], END]


def _position_features(number: int, steps: int, tokens: int) -> list[float]:
    edges = [float(distance == each) for distance in (number, steps - 1 - number) for each in range(EDGE)]
    return [*edges, 2 * (number + 0.5) / steps - 1, math.log(steps / 8), math.log(tokens / 30) / 2, 1]


def _frame_statistics(segments: Sequence[Segment]) -> State:
    seen = [each.frames.mean(0) for each in segments if each.frames is not None and len(each.frames)]
    return {"frame_mean": np.mean(seen, 0, dtype=np.float32)} if seen else {}


def _frame_features(state: State, segment: Segment) -> np.ndarray:
    """Its mean frame, centred and scaled to a fixed norm, or zeros if it has no frames."""
    mean = state.get("frame_mean", np.zeros(0))
    if not len(mean) or segment.frames is None or not len(segment.frames):
        return np.zeros_like(mean)
    difference = segment.frames.mean(0) - mean
    return 4 * difference / max(float(np.linalg.norm(difference)), 1e-6)
