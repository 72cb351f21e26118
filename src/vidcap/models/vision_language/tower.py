"""The vision tower: a picture as tokens for the language model. It is never trained, so they are cached."""

import hashlib
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from vidcap.errors import VidcapError
from vidcap.models.vision_language.published import Published
from vidcap.support.arrays import Damaged, load_arrays, save_arrays
from vidcap.support.cache import user_entry

VERSION = 1  # Raise it when the numbers change.


class Tower:
    def __init__(self, published: Published, device: torch.device, in_int8: bool) -> None:
        self.published, self.device, self.in_int8 = published, device, in_int8

    def __call__(self, picture: Image.Image) -> Tensor:
        """Tokens x the language model's width."""
        side = self.published.config.vision_config.image_size
        pixels = np.array(picture.resize((side, side), Image.Resampling.LANCZOS))
        key = hashlib.sha256(pixels.data).hexdigest(), self.published.identity(), self.in_int8, VERSION
        place = user_entry("picture_tokens", *key, suffix=".safetensors")
        try:
            tokens = load_arrays(place)[0]["tokens"]
        except OSError, Damaged:
            tokens = self._encode(pixels)
            with suppress(OSError, VidcapError):  # A full cache stops nothing.
                save_arrays(place, "picture_tokens", {"tokens": tokens})
        return torch.from_numpy(tokens).to(self.device).float()

    @torch.no_grad()
    def _encode(self, pixels: np.ndarray) -> np.ndarray:
        encoder, connector = self._networks
        scaled = torch.from_numpy(pixels).to(self.device).permute(2, 0, 1)[None] / 127.5 - 1
        with torch.autocast(self.device.type, enabled=False):  # The same tokens in training as in use.
            return connector(encoder(scaled).last_hidden_state)[0].half().cpu().numpy()

    @cached_property
    def _networks(self) -> list[Any]:
        encoder, connector = (
            self.published.part(f"model.{name}", self.in_int8).to(self.device)
            for name in ("vision_model", "connector")
        )
        if self.in_int8:  # Exact GELU is faster than the tanh form, and differs by less than int8 does.
            for layer in encoder.encoder.layers:
                layer.mlp.activation_fn = torch.nn.GELU()
        return [encoder, connector]
