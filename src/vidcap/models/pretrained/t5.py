"""The layers of T5 v1.1 and Flan-T5, frozen, with low-rank adapters.

They take tokens packed end to end, so nothing is spent on padding. Only the adapters are in `state_dict`.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-6
POSITION_BUCKETS, FARTHEST_POSITION = 32, 128
ADAPTER_GAIN = 30  # Makes rates mean what they do for weights of the usual size, about 1/30.

Weights = Mapping[str, Tensor]
Attend = Callable[[Tensor, Tensor, Tensor], Tensor]  # Queries, keys and values, each tokens x width.


class WeightsFile(Mapping[str, Tensor]):
    """Reads each tensor when asked. A mapped file would stay in memory beside the layers' copies of it."""

    def __init__(self, path: Path) -> None:
        self.file = safe_open(path, "pt", backend="pread")

    def __getitem__(self, name: str) -> Tensor:
        return self.file.get_tensor(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.file.keys())

    def __len__(self) -> int:
        return len(self.file.keys())


class _Product(torch.autograd.Function):
    """With a frozen matrix, by NumPy, whose library is a quarter faster than torch's on AMD's processors."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Tensor:
        context.weight = weight.numpy()
        return torch.from_numpy(x.detach().numpy() @ context.weight.T)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(gradients[0].numpy() @ context.weight), None


def _suits_numpy(x: Tensor) -> bool:
    """With more threads, the two libraries' waiting workers would take each other's cores."""
    return x.is_cpu and torch.get_num_threads() == 1 and not torch.is_autocast_enabled("cpu")


class Linear(nn.Module):
    """Published matrices that share an input, side by side."""

    weight: Tensor
    scale: Tensor

    def __init__(self, weights: Weights, names: Sequence[str], rank: int) -> None:
        super().__init__()
        weight = torch.cat([weights[f"{name}.weight"] for name in names]).float()
        self.register_buffer("weight", weight, persistent=False)
        self.rank = rank
        if rank:
            outputs, inputs = weight.shape
            # T5's matrices differ twentyfold in size, so an adapter moves each in proportion to its own.
            scale = ADAPTER_GAIN * weight.norm(dim=1, keepdim=True) / math.sqrt(inputs)
            self.register_buffer("scale", scale, persistent=False)
            self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) / math.sqrt(inputs))
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        y = _Product.apply(x, self.weight) if _suits_numpy(x) else functional.linear(x, self.weight)
        if self.rank:
            y = torch.addmm(y, functional.linear(x, self.down), (self.up * self.scale).T)
        return y

    @torch.no_grad()
    def merge(self) -> None:
        if self.rank:
            self.weight.addmm_(self.up * self.scale, self.down)
            self.rank = 0


class Norm(nn.Module):
    gain: Tensor

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.register_buffer("gain", weights[f"{name}.weight"].float().clone(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x, self.gain.shape, self.gain, EPSILON)


class SelfAttention(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = Norm(weights, f"{name}.layer_norm")
        self.project = Linear(weights, [f"{name}.SelfAttention.{part}" for part in "qkv"], rank)
        self.out = Linear(weights, [f"{name}.SelfAttention.o"], rank)

    def forward(self, x: Tensor, attend: Attend) -> Tensor:
        return x + self.out(attend(*self.project(self.norm(x)).chunk(3, -1)))


class CrossAttention(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = Norm(weights, f"{name}.layer_norm")
        self.query = Linear(weights, [f"{name}.EncDecAttention.q"], rank)
        self.remember = Linear(weights, [f"{name}.EncDecAttention.{part}" for part in "kv"], rank)
        self.out = Linear(weights, [f"{name}.EncDecAttention.o"], rank)

    def forward(self, x: Tensor, remembered: Tensor, attend: Attend) -> Tensor:
        return x + self.out(attend(self.query(self.norm(x)), *remembered.chunk(2, -1)))


class FeedForward(nn.Module):
    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.norm = Norm(weights, f"{name}.layer_norm")
        self.widen = Linear(weights, [f"{name}.DenseReluDense.wi_{part}" for part in "01"], rank)
        self.out = Linear(weights, [f"{name}.DenseReluDense.wo"], rank)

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

    def forward(self, x: Tensor, attend: Attend, remembered: Tensor, attend_across: Attend) -> Tensor:
        return self.feed_forward(self.cross(self.attention(x, attend), remembered, attend_across))


class PositionBias(nn.Module):
    """T5's bias on attention by distance: exact for near tokens, in logarithmic buckets for far ones."""

    by_offset: Tensor

    def __init__(self, weights: Weights, stack: str) -> None:
        super().__init__()
        offset = torch.arange(-FARTHEST_POSITION, FARTHEST_POSITION + 1)  # The key's place less the query's.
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
        place = torch.arange(length, device=self.by_offset.device)
        offset = (place - place[:, None]).clamp(-FARTHEST_POSITION, FARTHEST_POSITION) + FARTHEST_POSITION
        return self.by_offset.index_select(1, offset.flatten()).unflatten(1, (length, length))


def within(biases: Sequence[Tensor]) -> Attend:
    """Attention inside consecutive groups of tokens, given each group's bias: heads x queries x keys."""

    def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        asking, asked = ([bias.shape[axis] for bias in biases] for axis in (1, 2))
        mixed = []
        for bias, *parts in zip(
            biases, queries.split(asking), keys.split(asked), values.split(asked), strict=True
        ):
            query, key, value = (part.unflatten(1, (len(bias), -1)).transpose(0, 1) for part in parts)
            shares = torch.baddbmm(bias, query, key.mT).softmax(-1)
            mixed.append((shares @ value).transpose(0, 1).flatten(1))
        return torch.cat(mixed)

    return attend
