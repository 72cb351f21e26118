"""SmolVLM2 as a captioner: how its LoRA adapter is fitted, and how it captions."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from vidcap.errors import VidcapError
from vidcap.models.base import Captioner, Job, State
from vidcap.models.int8 import uses_int8
from vidcap.models.vision_language.language import LanguageModel
from vidcap.models.vision_language.published import Published
from vidcap.models.vision_language.tower import Tower
from vidcap.segments import Segment
from vidcap.support.files import digest
from vidcap.support.hardware import best_device
from vidcap.support.hub import model_file, model_folder
from vidcap.support.progress import progress
from vidcap.training.selection import rouge_l
from vidcap.training.trainer import WEIGHT, Schedule, new_network, stored_weights, train

VIEWS = 3  # In training, a segment is seen at one of so many sets of moments. The middle one is used to test.
SEGMENTS_AT_ONCE = 8
WARM_UP_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class VisionLanguage(Captioner):
    """config.yaml explains the settings."""

    model: str
    revision: str | None
    prompt: str
    pictures: int
    rank: int
    rate: float  # The peak learning rate.
    batch_size: int
    captions_together: int
    steps: int
    evaluate_every: int
    dev_limit: int
    beam: int
    precision: Literal["float32", "fastest"]

    def fit(self, train_set: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        dev = sorted(dev, key=lambda segment: digest(segment.id))[: self.dev_limit]
        state = self._train(train_set, dev, job) if self.steps else job.pretrained or {}
        return {**state, "dev_rouge_l": rouge_l(self.caption(self.load(state), dev), dev)}

    def load(self, state: State) -> LanguageModel:
        lora = {name.removeprefix("decoder."): each for name, each in stored_weights(state).items()}
        return self._language_model(in_int8=self._in_int8, lora=lora).to(best_device())

    def caption(self, network: LanguageModel, segments: Sequence[Segment]) -> list[str]:
        seen = (self._seen(each, VIEWS // 2) for each in progress(segments, "Describing"))
        batches = itertools.batched(seen, SEGMENTS_AT_ONCE, strict=False)
        return [text for batch in batches for text in network.describe(batch, self.beam)]

    def _train(self, train_set: Sequence[Segment], dev: Sequence[Segment], job: Job) -> State:
        from transformers import get_linear_schedule_with_warmup

        network = new_network(lambda: self._language_model().add_lora(self.rank), job.seed)
        if job.pretrained:
            if job.pretrained.get("rank") != self.rank:
                raise VidcapError(
                    "A model and its pretraining differ in `rank`. Set it once, under `captioners`."
                )
            network.load_state_dict(stored_weights(job.pretrained), strict=False)

        def loss_of(segment: Segment, generator: np.random.Generator, view: int) -> Tensor:
            chosen = generator.permutation(len(segment.captions))[: self.captions_together]
            return network.loss(
                self._seen(segment, view), [_as_sentence(segment.captions[at]) for at in chosen]
            )

        def loss(numbers: np.ndarray, generator: np.random.Generator) -> Tensor:
            return loss_of(train_set[numbers[0]], generator, int(generator.integers(VIEWS)))

        def dev_likelihood() -> float:
            generator = np.random.default_rng(0)
            return -float(np.mean([float(loss_of(each, generator, VIEWS // 2)) for each in dev]))

        trainable = [each for each in network.parameters() if each.requires_grad]
        optimiser = torch.optim.AdamW(trainable, self.rate, fused=True)
        is_mixed = self.precision == "fastest"
        state = train(
            network,
            optimiser,
            loss,
            len(train_set),
            dev_likelihood,
            Schedule(
                self.steps, 1, self.evaluate_every, accumulate=self.batch_size, clip=1, bfloat16=is_mixed
            ),
            job,
            scheduler=get_linear_schedule_with_warmup(optimiser, int(WARM_UP_SHARE * self.steps), self.steps),
            measure="Log-likelihood per token",
        )
        halved = {key: value.astype(np.float16) for key, value in state.items() if key.startswith(WEIGHT)}
        return {**state, **halved, "rank": self.rank}

    def _seen(self, segment: Segment, view: int) -> list[Tensor]:
        if segment.media is None:
            raise VidcapError("The `vision_language` captioner looks at pictures. Give it `inputs: [video]`.")
        if view == VIEWS // 2:
            return [*map(self._tower, segment.media.pictures(self.pictures))]
        return [*map(self._tower, segment.media.pictures(VIEWS * self.pictures)[view::VIEWS])]

    def _language_model(self, in_int8: bool = False, lora: dict[str, Tensor] | None = None) -> LanguageModel:
        tokenizer = Tokenizer.from_file(str(model_file(self.model, "tokenizer.json", self.revision)))
        return LanguageModel(self._published, tokenizer, self.prompt, in_int8, lora)

    @cached_property
    def _published(self) -> Published:
        return Published(model_folder(self.model, self.revision))

    @cached_property
    def _tower(self) -> Tower:
        return Tower(self._published, best_device(), self._in_int8)

    @property
    def _in_int8(self) -> bool:
        return uses_int8(self.precision, best_device())


def _as_sentence(caption: str) -> str:
    """With a capital and a full stop, as the model writes already. Many data sets have neither."""
    text = caption.strip()
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")
