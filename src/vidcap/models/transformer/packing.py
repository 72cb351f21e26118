"""Sequences stored end to end, so that only attention ever computes on padding."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor


class Packing:
    """Converts between one row a token and, for each group of sequences, a padded block.

    A block is (sequences x heads) x longest x width of a head. Groups of similar length keep blocks small.
    """

    def __init__(
        self, lengths: np.ndarray, groups: Sequence[slice], heads: int, device: torch.device
    ) -> None:
        self.device = device
        starts = np.cumsum(lengths) - lengths
        rows, self._real = [], []
        for group in groups:
            places = np.arange(lengths[group].max())
            token = starts[group, None, None] + places
            real = np.repeat(places < lengths[group, None], heads, axis=0)
            rows.append(
                np.where(real, (token * heads + np.arange(heads)[:, None]).reshape(real.shape), 0).ravel()
            )
            self._real.append(real)
        row_of_slot = np.concatenate(rows)
        is_real = np.concatenate([real.ravel() for real in self._real])
        slot_of_row = np.empty(is_real.sum(), dtype=np.int64)
        slot_of_row[row_of_slot[is_real]] = np.flatnonzero(is_real)
        self._heads = heads
        self._row_of_slot, self._slot_of_row, self._empty_slots = (
            torch.from_numpy(index).to(device)
            for index in (row_of_slot, slot_of_row, np.flatnonzero(~is_real))
        )

    def pad(self, tokens: Tensor) -> list[Tensor]:
        rows = tokens.reshape(len(tokens) * self._heads, -1)
        slots = _Rearrange.apply(rows, self._row_of_slot, self._slot_of_row, None)
        blocks = slots.split([real.size for real in self._real])
        return [block.view(*real.shape, -1) for block, real in zip(blocks, self._real, strict=True)]

    def unpad(self, blocks: Sequence[Tensor]) -> Tensor:
        slots = torch.cat([block.flatten(0, 1) for block in blocks])
        rows = _Rearrange.apply(slots, self._slot_of_row, self._row_of_slot, self._empty_slots)
        return rows.view(len(rows) // self._heads, -1)

    @cached_property
    def padding_masks(self) -> list[Tensor]:
        return [
            torch.from_numpy(np.where(real[:, None], np.float32(0), np.float32(-np.inf))).to(self.device)
            for real in self._real
        ]

    @cached_property
    def future_masks(self) -> list[Tensor]:
        """These hide the padding too, which comes after every real token."""
        sizes = (real.shape[1] for real in self._real)
        return [torch.full((size, size), -torch.inf, device=self.device).triu(1) for size in sizes]


class _Rearrange(torch.autograd.Function):
    """`index_select` whose gradient is another one: padding carries none, so nothing needs adding up."""

    @staticmethod
    def forward(context: Any, rows: Tensor, index: Tensor, inverse: Tensor, unused: Tensor | None) -> Tensor:
        context.inverse, context.unused = inverse, unused
        return rows.index_select(0, index)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        gradient = gradient.index_select(0, context.inverse)
        if context.unused is not None:
            gradient.index_fill_(0, context.unused, 0)
        return gradient, None, None, None
