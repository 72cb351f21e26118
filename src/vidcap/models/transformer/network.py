"""The encoder-decoder: its loss and its decoding."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vidcap.models.beam_search import beam_search
from vidcap.models.dropout import Dropout
from vidcap.models.transformer.batches import (
    KINDS,
    NO_WORD,
    SPEECH,
    Source,
    by_length,
    caption_lengths,
    caption_rows,
    source_lengths,
    source_rows,
)
from vidcap.models.transformer.layers import Layer
from vidcap.models.transformer.packing import KeysAndValues, Packing
from vidcap.training.precision import product_dtype

GROUPS = 4  # Of sequences of like length. More mean less padding but more calls.

# What each decoder layer attends to, and the masks of its padding.
Encoded = tuple[list[KeysAndValues], list[Tensor]]


class EncoderDecoder(nn.Module):
    frame_mean: Tensor
    frame_scale: Tensor

    def __init__(
        self,
        words: int,
        frame_size: int,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        label_smoothing: float,
    ) -> None:
        super().__init__()
        self.width, self.heads, self.label_smoothing = width, heads, label_smoothing
        self.encoder, self.decoder = (
            nn.ModuleList(Layer(width, heads, dropout, cross_attends) for _ in range(layers))
            for cross_attends in (False, True)
        )
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        # Shared by the encoder's input, the decoder's input and its output.
        self.embedding = nn.Parameter(torch.randn(words, width) * width**-0.5)
        self.kinds = nn.Parameter(torch.zeros(len(KINDS), width))
        if frame_size:
            self.frame_projection = nn.Linear(frame_size, width)
            self.register_buffer("frame_mean", torch.zeros(frame_size))
            self.register_buffer("frame_scale", torch.ones(()))

    def loss(self, sources: Sequence[Source], captions: Sequence[Sequence[int]]) -> Tensor:
        """Cross-entropy, averaged over the captions' words and end markers."""
        order = by_length(sources)
        sources, captions = [sources[at] for at in order], [captions[at] for at in order]
        size = -(-len(order) // GROUPS)
        groups = [slice(start, start + size) for start in range(0, len(order), size)]
        memories, masks = self._encode(sources, groups)
        packing = self._packing(caption_lengths(captions), groups)
        given, places, wanted = self._tensors(caption_rows(captions, packing.real_rows))
        tokens = self.dropout(self._embed(given) + self._positions(packing.longest).index_select(0, places))
        for layer, memory in zip(self.decoder, memories, strict=True):
            tokens = layer(tokens, packing, packing.future_masks, (memory, masks))
        return functional.cross_entropy(
            self._logits(tokens), wanted, ignore_index=NO_WORD, label_smoothing=self.label_smoothing
        )

    @torch.inference_mode()
    def decode(
        self, sources: Sequence[Source], max_words: int, beam: int = 1, length_penalty: float = 0.0
    ) -> list[list[int]]:
        one_group, device = [slice(None)], self.embedding.device
        memories, masks = self._encode(sources, one_group)
        if beam > 1:
            rows = self._with_heads(torch.arange(len(sources), device=device).repeat_interleave(beam))
            memories = [[(keys[rows], values[rows])] for ((keys, values),) in memories]
            masks = [masks[0][rows]]
        packing = Packing(np.ones(len(sources) * beam, dtype=int), one_group, self.heads, device)
        kv_caches: list[list[tuple[Tensor, Tensor]]] = [[] for _ in self.decoder]
        positions = iter(self._positions(max_words))

        def decoder(words: Tensor, parents: Tensor, live: Tensor) -> Tensor:
            tokens = self._embed(words) + next(positions)
            for layer, memory, kv_cache in zip(self.decoder, memories, kv_caches, strict=True):
                if beam > 1:
                    rows = self._with_heads(parents)
                    kv_cache[:] = [(keys[rows], values[rows]) for keys, values in kv_cache]
                tokens = layer(tokens, packing, packing.future_masks, (memory, masks), kv_cache)
            return self._logits(tokens)[live].log_softmax(-1)

        # The empty caption is often the most probable, so a wider beam must not be allowed it.
        return beam_search(decoder, len(sources), beam, max_words, device, int(beam > 1), length_penalty)

    def _with_heads(self, sequences: Tensor) -> Tensor:
        """These sequences' rows in a padded block, which has one for each head."""
        return (sequences[:, None] * self.heads + torch.arange(self.heads, device=sequences.device)).flatten()

    def _packing(self, lengths: np.ndarray, groups: Sequence[slice]) -> Packing:
        return Packing(lengths, groups, self.heads, self.embedding.device, product_dtype(self.embedding))

    def _encode(self, sources: Sequence[Source], groups: Sequence[slice]) -> Encoded:
        packing = self._packing(source_lengths(sources).sum(1), groups)
        words, places, kinds, frames, frame_rows = self._tensors(source_rows(sources, packing.real_rows))
        tokens = self._embed(words)
        if len(frames):
            projected = self.frame_projection((frames - self.frame_mean) / self.frame_scale)
            tokens = tokens.index_copy(0, frame_rows, projected)
        tokens = tokens + self._positions(packing.longest).index_select(0, places)
        if len(kinds):
            tokens = tokens + functional.embedding(kinds, self.kinds, padding_idx=SPEECH).to(tokens.dtype)
        tokens = self.dropout(tokens)
        for layer in self.encoder:
            tokens = layer(tokens, packing, packing.padding_masks)
        tokens = self.encoder_norm(tokens).to(tokens.dtype)
        attentions = [cast(Layer, layer).source for layer in self.decoder]
        if attentions[0].folded:  # Then the memory is the tokens themselves, for every layer.
            return [attentions[0].keys_and_values(tokens, packing)] * len(attentions), packing.padding_masks
        return [each.keys_and_values(tokens, packing) for each in attentions], packing.padding_masks

    def _embed(self, words: Tensor) -> Tensor:
        return functional.embedding(words, self.embedding * self.width**0.5).to(product_dtype(self.embedding))

    def _positions(self, length: int) -> Tensor:
        return sinusoids(length, self.width, self.embedding.device).to(product_dtype(self.embedding))

    def _logits(self, tokens: Tensor) -> Tensor:
        return self.decoder_norm(tokens) @ self.embedding.T

    def _tensors(self, arrays: Sequence[np.ndarray]) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.embedding.device) for array in arrays]


def sinusoids(length: int, width: int, device: torch.device | None = None) -> Tensor:
    exponents = torch.linspace(0, 1, width // 2, device=device)
    angles = torch.arange(length, device=device)[:, None] * 10_000**-exponents
    return torch.cat([angles.sin(), angles.cos()], 1)
