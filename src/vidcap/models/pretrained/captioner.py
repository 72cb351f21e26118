"""The captioner that vidcap ships: what it reads, how it is fitted, and how it captions."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import safetensors.torch
import torch
from tokenizers import Tokenizer

from vidcap.hub import model_file
from vidcap.models.base import Captioner, Job, State
from vidcap.models.pretrained.consensus import LINKS, consensus, rarities
from vidcap.models.pretrained.network import END, Network, Video
from vidcap.models.pretrained.optimiser import AdapterOptimiser
from vidcap.models.pretrained.published import TOKENIZER, WEIGHTS
from vidcap.models.pretrained.sampling import sample
from vidcap.models.pretrained.trade import is_other_trade, learn_trade
from vidcap.progress import progress
from vidcap.segments import Segment, by_video
from vidcap.speech.normal import plain_words
from vidcap.text import words
from vidcap.training.hardware import has_fast_bfloat16
from vidcap.training.selection import rouge_l
from vidcap.training.trainer import WEIGHT, Schedule, new_network, stored_network, train

MOST_STEPS = 16  # Read together. No video of YouCook2 has more, and attention's cost is quadratic.
EDGE = 3  # The first and last so many steps of a video each have a cue of their own.
PLACE_CUES = 2 * EDGE + 4
# Talk around an instruction. It takes about a fifth of the speech's tokens, and so of the time to read it.
FILLER = re.compile(
    r"(?<![\w'-])(?:(?:going|want|need|have) to|gonna|wanna|go ahead and|(?:kind|sort) of"
    r"|you know|all right|little bit of"
    r"|(?:i|we|you|they|it|that|there|here|what|let)'(?:m|re|ve|ll|d|s)|a|i|we|you|so|just|really|very|actually"
    r"|basically|ok|okay|alright|yeah|oh|guys|am|are|will)(?![\w'-])"
)


@dataclass(frozen=True, kw_only=True)
class Pretrained(Captioner):
    """config.yaml explains the settings."""

    model: str
    revision: str | None
    rank: int
    context: bool
    rate: float
    batch_size: int
    steps: int
    most_epochs: int
    evaluate_every: int
    dev_limit: int
    speech_tokens: int
    samples: int
    temperature: float
    _loaded: list[tuple[State, Network, Tokenizer]] = field(default_factory=list, init=False, repr=False)

    def fit(self, train_set: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        tokenizer = self._tokenizer()
        captions = [text for segment in train_set for text in segment.captions]
        state = {
            "known": sorted({token for text in captions for token in _encode(tokenizer, words(text))}),
            "rarity": rarities(captions),
            "trade": learn_trade(train_set, tokenizer),
            **_frame_statistics(train_set),
        }
        network = new_network(lambda: self._network(state), job.seed)
        device = network.known.device
        groups, dev_groups = [*runs_of_steps(train_set)], [*runs_of_steps(dev)][: self.dev_limit]
        videos, dev_videos = (
            [self._video(tokenizer, state, steps, device) for steps in each] for each in (groups, dev_groups)
        )

        def targets(steps: Sequence[Segment], turn: int = 0) -> list[list[int]]:
            return [_encode(tokenizer, words(each.captions[turn % len(each.captions)])) for each in steps]

        # A fixed divisor, so that the tokens of a short video count no more than those of a long one.
        usual_tokens = (
            self.batch_size * sum(len(each) for steps in groups for each in targets(steps)) / len(groups)
        )

        def loss(numbers: np.ndarray, generator: np.random.Generator) -> torch.Tensor:
            wanted = [targets(groups[number], int(generator.integers(2**30))) for number in numbers]
            with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device)):
                return network.loss([videos[number] for number in numbers], wanted) / usual_tokens

        def dev_likelihood() -> float:
            wanted = [*map(targets, dev_groups)]
            total = sum(
                float(network.loss([video], [each])) for video, each in zip(dev_videos, wanted, strict=True)
            )
            return -total / sum(len(tokens) for each in wanted for tokens in each)

        length = min(self.steps, math.ceil(self.most_epochs * len(groups) / self.batch_size))
        optimiser = AdapterOptimiser(dict(network.named_parameters()), self.rate, length)
        schedule = Schedule(length, self.batch_size, self.evaluate_every)
        state |= train(network, optimiser, loss, len(groups), dev_likelihood, schedule, job)
        state |= {key: value.astype(np.float16) for key, value in state.items() if key.startswith(WEIGHT)}
        greedy = [
            tokenizer.decode(each[0])
            for video in dev_videos
            for each in sample(network, video, network.known, 1, 1)
        ]
        return {**state, "dev_rouge_l": rouge_l(greedy, [*itertools.chain(*dev_groups)])}

    def caption(self, state: State, segments: Sequence[Segment]) -> list[str]:
        return [consensus(drawn, state["rarity"]) for drawn in self.draw(state, segments)]

    def draw(self, state: State, segments: Sequence[Segment]) -> list[list[str]]:
        """Each segment's sampled captions, of which the first is usually the greedy one."""
        if not self._loaded or self._loaded[0][0] is not state:
            network = stored_network(lambda: self._network(state), state)
            network.merge()
            self._loaded[:] = [(state, network, self._tokenizer())]
        _, network, tokenizer = self._loaded[0]
        drawn: dict[str, list[str]] = {}
        for steps in progress([*runs_of_steps(segments)], "Captioning"):
            video = self._video(tokenizer, state, steps, network.known.device)
            if all(len(tokens) == 1 for tokens in video.speech) and not video.cues[:, PLACE_CUES:].any():
                drawn |= {segment.id: [""] for segment in steps}  # Anything more would be invented.
                continue
            unsaid = network.known
            if is_other_trade(steps, state["trade"]):
                unsaid = unsaid.new_tensor(_encode(tokenizer, sorted(LINKS)))
            captions = sample(network, video, unsaid, self.samples, self.temperature)
            for segment, each in zip(steps, captions, strict=True):
                drawn[segment.id] = [" ".join(text.split()) for text in tokenizer.decode_batch(each)]
        return [drawn[segment.id] for segment in segments]

    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(model_file(self.model, TOKENIZER, self.revision)))

    def _network(self, state: State) -> Network:
        weights = safetensors.torch.load_file(model_file(self.model, WEIGHTS, self.revision))
        cues = PLACE_CUES + len(state.get("frame_mean", ()))
        return Network(weights, self.rank, cues, state["known"], self.context)

    def _video(
        self, tokenizer: Tokenizer, state: State, steps: Sequence[Segment], device: torch.device
    ) -> Video:
        said = [FILLER.sub("", " ".join(plain_words(each.speech))) for each in steps]
        speech = [_encode(tokenizer, text.split(), self.speech_tokens) for text in said]
        cues = [
            [*_place_cues(number, len(steps), len(speech[number])), *_frame_cues(state, segment)]
            for number, segment in enumerate(steps)
        ]
        return Video(speech, torch.tensor(cues, dtype=torch.float32, device=device))


def runs_of_steps(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    """Each video's segments in order of time, those of a long one in equal parts."""
    for steps in by_video(segments).values():
        parts = math.ceil(len(steps) / MOST_STEPS)
        for part in range(parts):
            yield steps[part * len(steps) // parts : (part + 1) * len(steps) // parts]


def _encode(tokenizer: Tokenizer, said: Sequence[str], limit: int | None = None) -> list[int]:
    return [*tokenizer.encode(" ".join(said[:limit]), add_special_tokens=False).ids[:limit], END]


def _place_cues(number: int, steps: int, tokens: int) -> list[float]:
    edges = [float(distance == each) for distance in (number, steps - 1 - number) for each in range(EDGE)]
    return [*edges, 2 * (number + 0.5) / steps - 1, math.log(steps / 8), math.log(tokens / 30) / 2, 1]


def _frame_statistics(segments: Sequence[Segment]) -> State:
    seen = [each.frames.mean(0) for each in segments if each.frames is not None and len(each.frames)]
    return {"frame_mean": np.mean(seen, 0, dtype=np.float32)} if seen else {}


def _frame_cues(state: State, segment: Segment) -> np.ndarray:
    """The direction in which its frames differ from the usual, or zeros if it has none."""
    usual = state.get("frame_mean", np.zeros(0))
    if not len(usual) or segment.frames is None or not len(segment.frames):
        return np.zeros_like(usual)
    difference = segment.frames.mean(0) - usual
    return 4 * difference / max(float(np.linalg.norm(difference)), 1e-6)
