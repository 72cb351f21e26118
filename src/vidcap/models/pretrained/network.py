"""T5 over the steps of a video.

The lower half of the encoder is frozen and reads each step alone, so training runs it only once. The upper
half and the decoder see the whole video, and learn an attention bias for each distance between steps. So each
step has the others as context, though each word is encoded only once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidcap.models.int8 import Int8Linear, fits_int8
from vidcap.models.pretrained.t5 import (
    Attend,
    DecoderLayer,
    EncoderLayer,
    LoraLinear,
    PositionBias,
    RmsNorm,
    Weights,
    block_attention,
)
from vidcap.support.hardware import has_fast_bfloat16

START, END = 0, 1  # T5's tokens.
MAX_DISTANCE = 2  # Steps further away than this share its attention bias.
INITIAL_STEP_BIAS = -3.0  # On attention to other steps.
STEP_BIAS_GAIN = 20  # Biases must move by whole units, at a learning rate that moves LoRA by hundredths.


@dataclass(eq=False)
class Video:
    speech: list[list[int]]  # Each step's tokens, the last of which is END.
    features: Tensor  # Steps x features: each step's position in its video, and what its frames show.
    frozen_output: Tensor | None = None  # Of the lower encoder, cached once it has run.

    def __post_init__(self) -> None:
        self.tokens, self.step = _packed(self.speech, self.features.device)

    def vocabulary(self, *others: Tensor) -> Tensor:
        """Its speech's tokens and the `others`, sorted. A softmax over all of T5's would only cost time."""
        return torch.cat([self.tokens, *others]).unique()


def _packed(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """The tokens end to end, and the number of each one's sequence."""
    pairs = [(token, number) for number, sequence in enumerate(sequences) for token in sequence]
    tokens, numbers = torch.tensor(pairs, device=device).T
    return tokens, numbers


class VideoT5(nn.Module):
    embedding: Tensor
    head: Tensor
    caption_tokens: Tensor

    def __init__(
        self, weights: Weights, rank: int, features: int, caption_tokens: Sequence[int], context: bool
    ) -> None:
        """`caption_tokens` occur in the training captions. Without `context`, each step sees only itself."""
        super().__init__()
        depth = sum(name.endswith("EncDecAttention.q.weight") for name in weights)
        self.context, self.is_bfloat16 = context, False
        self.register_buffer("embedding", weights["shared.weight"], persistent=False)
        self.register_buffer("head", weights["lm_head.weight"], persistent=False)
        self.register_buffer("caption_tokens", torch.tensor(caption_tokens), persistent=False)
        self.lower = nn.ModuleList(EncoderLayer(weights, number, 0) for number in range(depth // 2))
        self.upper = nn.ModuleList(EncoderLayer(weights, number, rank) for number in range(depth // 2, depth))
        self.decoder = nn.ModuleList(DecoderLayer(weights, number, rank) for number in range(depth))
        self.encoder_position_bias, self.decoder_position_bias = (
            PositionBias(weights, each) for each in ("encoder", "decoder")
        )
        self.encoder_norm = RmsNorm(weights, "encoder.final_layer_norm")
        self.decoder_norm = RmsNorm(weights, "decoder.final_layer_norm")
        width, self.heads = self.embedding.shape[1], len(self.encoder_position_bias.by_offset)
        self.embedding_std = float(self.embedding[self.caption_tokens].float().std())
        step_bias = torch.full((2 * MAX_DISTANCE + 1,), INITIAL_STEP_BIAS / STEP_BIAS_GAIN)
        step_bias[MAX_DISTANCE] = 0
        self.encoder_step_bias = nn.Parameter(step_bias.repeat(len(self.upper), self.heads, 1))
        self.decoder_step_bias = nn.Parameter(step_bias.repeat(depth, self.heads, 1))
        self.feature_projection = nn.Parameter(torch.zeros(features, width))
        # A copy mechanism: a bonus on the logits of tokens said in this step, and one for the other steps.
        self.copy_gates = nn.Parameter(torch.zeros(width, 2))

    def prepare(self, merge: bool, in_int8: bool = False) -> None:
        """Once it is on its device. Merged, LoRA costs nothing and can no longer be trained."""
        self.is_bfloat16 = not in_int8 and has_fast_bfloat16(self.caption_tokens.device)
        for name in [name for name, module in self.named_modules() if isinstance(module, LoraLinear)]:
            module = cast(LoraLinear, self.get_submodule(name))
            if merge:
                module.merge()
            if in_int8 and fits_int8(module.weight):
                self.set_submodule(name, Int8Linear(module.weight, None))
            elif self.is_bfloat16:  # Autocast alone would convert each frozen matrix at every use.
                module.weight = module.weight.bfloat16()

    def loss(self, videos: Sequence[Video], captions: Sequence[Sequence[list[int]]]) -> Tensor:
        return self.caption_losses(videos, captions).sum()

    def caption_losses(self, videos: Sequence[Video], captions: Sequence[Sequence[list[int]]]) -> Tensor:
        """For each step of each video, the cross-entropy of its caption, summed over the tokens."""
        device = self.caption_tokens.device
        inputs = [_packed([[START, *each[:-1]] for each in steps], device) for steps in captions]
        steps = [step for _, step in inputs]
        self_attend = block_attention(
            [_mask_other_steps(self.decoder_position_bias(len(step)), step) for step in steps]
        )
        x = torch.cat([self.embed(video, *each) for video, each in zip(videos, inputs, strict=True)])
        x = self.decode(x, [self_attend] * len(self.decoder), self.encode(videos), videos, steps)
        losses: list[Tensor] = []
        for video, step, state, texts in zip(
            videos, steps, x.split([*map(len, steps)]), captions, strict=True
        ):
            targets = _packed(texts, device)[0]
            allowed = video.vocabulary(self.caption_tokens, targets)
            logits = self.logits(state, video, step, allowed, self.head[allowed].float())
            of_tokens = functional.cross_entropy(
                logits, torch.searchsorted(allowed, targets.contiguous()), reduction="none"
            )
            losses += map(torch.sum, of_tokens.split([*map(len, texts)]))
        return torch.stack(losses)

    def encode(self, videos: Sequence[Video]) -> list[Tensor]:
        """Each decoder layer's cross-attention keys and values for the videos' speech."""
        by_position = [self.encoder_position_bias(len(video.step)) for video in videos]
        with self._precision():
            x = torch.cat([self._frozen_output(video) for video in videos])
            for layer, step_bias in zip(self.upper, self.encoder_step_bias, strict=True):
                by_step = [self._attention_bias(step_bias, video, video.step) for video in videos]
                x = layer(x, block_attention([*map(torch.add, by_position, by_step)]))
            x = self.encoder_norm(x)
            return [layer.get_submodule("cross.key_value")(x) for layer in self.decoder]

    def embed(self, video: Video, tokens: Tensor, step: Tensor) -> Tensor:
        return (
            self.embedding[tokens].float()
            + self.embedding_std * (video.features @ self.feature_projection)[step]
        )

    def decode(
        self,
        x: Tensor,
        self_attend: Sequence[Attend],
        encoded: Sequence[Tensor],
        videos: Sequence[Video],
        steps: Sequence[Tensor],
    ) -> Tensor:
        """`steps` gives, for each video, the step that each of its rows of `x` describes."""
        for layer, attend, memory, step_bias in zip(
            self.decoder, self_attend, encoded, self.decoder_step_bias, strict=True
        ):
            cross_attend = block_attention(
                [self._attention_bias(step_bias, *each) for each in zip(videos, steps, strict=True)]
            )
            with self._precision():
                x = layer(x, attend, memory, cross_attend)
        return self.decoder_norm(x)

    def logits(self, x: Tensor, video: Video, step: Tensor, allowed: Tensor, head: Tensor) -> Tensor:
        """Of the `allowed` tokens, whose rows of the output layer are `head`."""
        said = torch.zeros(len(video.speech), len(allowed), device=x.device)
        said[video.step, torch.searchsorted(allowed, video.tokens.contiguous())] = 1
        elsewhere = (said.amax(0) - said) * self.context
        gates = x @ self.copy_gates
        return functional.linear(x, head) + gates[:, :1] * said[step] + gates[:, 1:] * elsewhere[step]

    def _precision(self) -> torch.autocast:
        return torch.autocast(self.caption_tokens.device.type, torch.bfloat16, enabled=self.is_bfloat16)

    @torch.no_grad()
    def _frozen_output(self, video: Video) -> Tensor:
        if video.frozen_output is None:
            x = self.embedding[video.tokens].float()
            attend = block_attention([self.encoder_position_bias(len(tokens)) for tokens in video.speech])
            for layer in self.lower:
                x = layer(x, attend)
            video.frozen_output = x.bfloat16()  # Half the memory; float16 would overflow.
        return video.frozen_output.float()

    def _attention_bias(self, step_bias: Tensor, video: Video, query_steps: Tensor) -> Tensor:
        """Heads x queries x the video's tokens, by the distance between a query's step and a token's."""
        distance = video.step - torch.arange(len(video.speech), device=step_bias.device)[:, None]
        bias = STEP_BIAS_GAIN * step_bias[:, distance.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE]
        if not self.context:
            bias = bias.masked_fill(distance != 0, -math.inf)
        return bias.index_select(1, query_steps)


def _mask_other_steps(bias: Tensor, step: Tensor) -> Tensor:
    return bias.masked_fill(step != step[:, None], -math.inf)
