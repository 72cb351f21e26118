"""Dropout that is cheap on a CPU."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """On a CPU, its mask is a random slice of a precomputed one: a new one costs 50 times as much."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor, add_to: Tensor | None = None) -> Tensor:
        if not self.training or not self.rate or values.is_cuda:
            values = nn.functional.dropout(values, self.rate, self.training)
            return values if add_to is None else add_to + values
        count = values.numel()
        masks = _masks(max(count.bit_length() + 1, 18), self.rate, values.dtype)
        start = int(torch.randint(len(masks) - count, ()))
        mask = masks[start : start + count].view_as(values)
        return values * mask if add_to is None else _AddMasked.apply(add_to, values, mask)


class _AddMasked(torch.autograd.Function):
    """`addcmul`, whose own gradient would also pass over the mask to multiply it by one."""

    @staticmethod
    def forward(context: Any, total: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        context.mask = mask
        return torch.addcmul(total, values, mask)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        return gradient, gradient * context.mask, None


@cache
def _masks(bits: int, rate: float, dtype: torch.dtype) -> Tensor:
    draws = torch.rand(2**bits, generator=torch.Generator().manual_seed(bits))
    return ((draws >= rate) / (1 - rate)).to(dtype)
