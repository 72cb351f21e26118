"""The layers of T5 v1.1 and Flan-T5, frozen, with low-rank adapters (LoRA, Hu et al. 2022).

They take tokens packed end to end, so nothing is spent on padding. Only LoRA's matrices are in `state_dict`.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-6
POSITION_BUCKETS, FARTHEST_POSITION = 32, 128
LORA_GAIN = 30  # Makes a learning rate mean what it does for weights of the usual size, about 1/30.

Weights = Mapping[str, Tensor]
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]  # Queries, keys and values, each tokens x width.


class LoraLinear(nn.Module):
    """Frozen matrices that share an input, fused into one, plus a LoRA update unless `rank` is 0."""

    weight: Tensor
    scale: Tensor

    def __init__(self, weights: Weights, names: Sequence[str], rank: int) -> None:
        super().__init__()
        weight = torch.cat([weights[f"{name}.weight"] for name in names]).float()
        self.register_buffer("weight", weight, persistent=False)
        self.rank = rank
        if rank:
            outputs, inputs = weight.shape
            # T5's matrices differ twentyfold in size, so LoRA's update is scaled by the norm of each row.
            scale = LORA_GAIN * weight.norm(dim=1, keepdim=True) / math.sqrt(inputs)
            self.register_buffer("scale", scale, persistent=False)
            self.lora_a = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) / math.sqrt(inputs))
            self.lora_b = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        y = functional.linear(x, self.weight)
        if self.rank:
            y = torch.addmm(y, functional.linear(x, self.lora_a), (self.lora_b * self.scale).T)
        return y

    @torch.no_grad()
    def merge(self) -> None:
        """Add the LoRA update into the frozen matrix."""
        if self.rank:
            self.weight.addmm_(self.lora_b * self.scale, self.lora_a)
            self.rank = 0


class RmsNorm(nn.Module):
    gain: Tensor

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.register_buffer("gain", weights[f"{name}.weight"].float().clone(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x, self.gain.shape, self.gain, EPSILON)


class SelfAttention(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = RmsNorm(weights, f"{name}.layer_norm")
        self.project = LoraLinear(weights, [f"{name}.SelfAttention.{part}" for part in "qkv"], rank)
        self.out = LoraLinear(weights, [f"{name}.SelfAttention.o"], rank)

    def forward(self, x: Tensor, attend: Attend) -> Tensor:
        return x + self.out(attend(*self.project(self.norm(x)).chunk(3, -1)))


class CrossAttention(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = RmsNorm(weights, f"{name}.layer_norm")
        self.query = LoraLinear(weights, [f"{name}.EncDecAttention.q"], rank)
        self.key_value = LoraLinear(weights, [f"{name}.EncDecAttention.{part}" for part in "kv"], rank)
        self.out = LoraLinear(weights, [f"{name}.EncDecAttention.o"], rank)

    def forward(self, x: Tensor, encoded: Tensor, attend: Attend) -> Tensor:
        return x + self.out(attend(self.query(self.norm(x)), *encoded.chunk(2, -1)))


class FeedForward(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = RmsNorm(weights, f"{name}.layer_norm")
        self.widen = LoraLinear(weights, [f"{name}.DenseReluDense.wi_{part}" for part in "01"], rank)
        self.out = LoraLinear(weights, [f"{name}.DenseReluDense.wo"], rank)

    def forward(self, x: Tensor) -> Tensor:
        gate, value = self.widen(self.norm(x)).chunk(2, -1)
        return x + self.out(functional.gelu(gate, approximate="tanh") * value)


class EncoderLayer(nn.Module):
    def __init__(self, weights: Weights, number: int, rank: int) -> None:
        super().__init__()
        self.attention = SelfAttention(weights, f"encoder.block.{number}.layer.0", rank)
        self.feed_forward = FeedForward(weights, f"encoder.block.{number}.layer.1", rank)

    def forward(self, x: Tensor, attend: Attend) -> Tensor:
        return self.feed_forward(self.attention(x, attend))


class DecoderLayer(nn.Module):
    def __init__(self, weights: Weights, number: int, rank: int) -> None:
        super().__init__()
        self.attention = SelfAttention(weights, f"decoder.block.{number}.layer.0", rank)
        self.cross = CrossAttention(weights, f"decoder.block.{number}.layer.1", rank)
        self.feed_forward = FeedForward(weights, f"decoder.block.{number}.layer.2", rank)

    def forward(self, x: Tensor, attend: Attend, encoded: Tensor, cross_attend: Attend) -> Tensor:
        return self.feed_forward(self.cross(self.attention(x, attend), encoded, cross_attend))


class PositionBias(nn.Module):
    """T5's relative position bias: exact for near tokens, in logarithmic buckets for far ones."""

    by_offset: Tensor

    def __init__(self, weights: Weights, stack: str) -> None:
        super().__init__()
        offset = torch.arange(-FARTHEST_POSITION, FARTHEST_POSITION + 1)  # Key's position less query's.
        buckets = POSITION_BUCKETS // 2 if stack == "encoder" else POSITION_BUCKETS
        exact, distance = buckets // 2, offset.abs()
        far = exact + (torch.log(distance / exact) / math.log(FARTHEST_POSITION / exact) * exact).clamp(min=0)
        bucket = torch.where(distance < exact, distance, far.long().clamp(max=buckets - 1))
        table = weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"].float()
        if stack == "encoder":
            by_offset = table[bucket + buckets * (offset > 0)]
        else:
            by_offset = table[bucket].masked_fill(offset[:, None] > 0, -math.inf)
        self.register_buffer("by_offset", by_offset.T.contiguous(), persistent=False)

    def forward(self, length: int) -> Tensor:
        """Heads x queries x keys."""
        position = torch.arange(length, device=self.by_offset.device)
        offset = (position - position[:, None]).clamp(
            -FARTHEST_POSITION, FARTHEST_POSITION
        ) + FARTHEST_POSITION
        return self.by_offset.index_select(1, offset.flatten()).unflatten(1, (length, length))


def block_attention(biases: Sequence[Tensor]) -> Attend:
    """Block-diagonal attention over packed tokens, given each block's bias: heads x queries x keys."""

    def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        query_counts, key_counts = ([bias.shape[axis] for bias in biases] for axis in (1, 2))
        outputs = []
        for bias, *parts in zip(
            biases, queries.split(query_counts), keys.split(key_counts), values.split(key_counts), strict=True
        ):
            query, key, value = (part.unflatten(1, (len(bias), -1)).transpose(0, 1) for part in parts)
            probabilities = torch.baddbmm(bias, query, key.mT).softmax(-1)
            outputs.append((probabilities @ value).transpose(0, 1).flatten(1))
        return torch.cat(outputs)

    return attend
