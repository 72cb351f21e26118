"""Pre-norm Transformer layers on packed tokens."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vidcap.models.dropout import Dropout
from vidcap.models.transformer.packing import KeysAndValues, Packing


class Attention(nn.Module):
    """With one head, the key matrix folds into the query's and the value matrix into the output's."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (
            nn.Linear(width, width, bias=False) for _ in range(4)
        )
        self.scale = (width // heads) ** -0.5
        self.folded = heads == 1

    def keys_and_values(self, tokens: Tensor, packing: Packing) -> KeysAndValues:
        if self.folded:
            return [(block, block) for block in packing.pad(tokens)]
        return list(zip(packing.pad(self.key(tokens)), packing.pad(self.value(tokens)), strict=True))

    def forward(
        self, tokens: Tensor, packing: Packing, memory: KeysAndValues, masks: Sequence[Tensor]
    ) -> Tensor:
        query, output = self.query.weight * self.scale, self.output.weight
        if self.folded:
            query, output = self.key.weight.T @ query, output @ self.value.weight
        return packing.attend(tokens @ query.T, memory, masks) @ output.T


class Layer(nn.Module):
    """An encoder layer or, with `cross_attends`, a decoder layer.

    `own` is its self-attention and `source` its cross-attention.
    """

    def __init__(self, width: int, heads: int, dropout: float, cross_attends: bool) -> None:
        super().__init__()
        self.own_norm, self.own = nn.LayerNorm(width), Attention(width, heads)
        if cross_attends:
            self.source_norm, self.source = nn.LayerNorm(width), Attention(width, heads)
            # With shared embeddings, these make it start out copying the words that it attends to.
            nn.init.eye_(self.source.value.weight)
            nn.init.eye_(self.source.output.weight)
        self.feed_norm = nn.LayerNorm(width)
        self.feed_in, self.feed_out = nn.Linear(width, width), nn.Linear(width, width)
        self.dropout = Dropout(dropout)

    def forward(
        self,
        tokens: Tensor,
        packing: Packing,
        masks: Sequence[Tensor],
        source: tuple[KeysAndValues, Sequence[Tensor]] | None = None,
        kv_cache: list[tuple[Tensor, Tensor]] | None = None,
    ) -> Tensor:
        """While decoding, `kv_cache` holds the earlier words' keys and values, and gains this word's."""
        normalised = self.own_norm(tokens).to(tokens.dtype)
        memory = self.own.keys_and_values(normalised, packing)
        if kv_cache is not None:
            keys, values = (torch.cat(parts, 1) for parts in zip(*kv_cache, *memory, strict=True))
            memory = kv_cache[:] = [(keys, values)]
        tokens = self.dropout(self.own(normalised, packing, memory, masks), add_to=tokens)
        if source is not None:
            tokens = self.dropout(self.source(self.source_norm(tokens), packing, *source), add_to=tokens)
        hidden = self.dropout(self.feed_in(self.feed_norm(tokens)).relu_())
        return self.dropout(self.feed_out(hidden), add_to=tokens)
