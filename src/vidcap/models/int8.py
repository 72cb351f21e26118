"""Linear layers in int8 on x86 processors, which need no calibration data."""

import platform
from functools import cache

import torch
from torch import Tensor, nn

BLOCK = 32  # Channels that are rotated together.
WEIGHT_LEVELS = 63  # AVX2 adds two products in 16 bits, which 2 * 255 * 63 just fits.
ZERO = 128  # An input's level for 0.


def uses_int8(precision: str, device: torch.device) -> bool:
    return precision == "fastest" and device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")


def fits_int8(weight: Tensor) -> bool:
    return weight.shape[1] % BLOCK == 0


class Int8Linear(nn.Module):
    """Each token and each output has its own scale, so a result does not depend on the rest of its batch.

    A Transformer's few very large channels would use up the levels. So inputs and weights are both rotated by
    a Hadamard matrix, which spreads those channels and leaves the product as it is (Ashkboos et al. 2024).
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        rotated = _rotated(weight)
        self.scales = _peaks(rotated)[:, 0] / WEIGHT_LEVELS
        levels = rotated.div_(self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self.zeros, self.bias = torch.zeros(len(weight), dtype=torch.long), bias

    def forward(self, x: Tensor) -> Tensor:
        rotated = _rotated(x.flatten(0, -2))
        scales = _peaks(rotated) / (ZERO - 1)
        levels = rotated.div_(scales).add_(ZERO + 0.5).short().byte()  # Two casts are faster than one.
        y = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            ZERO,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        y = y.mul_(scales) if self.bias is None else torch.addcmul(self.bias, y, scales, out=y)
        return y.unflatten(0, x.shape[:-1])


def _peaks(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12)


def _rotated(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, BLOCK) @ _hadamard()).view(rows.shape)


@cache
def _hadamard() -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < BLOCK:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix / BLOCK**0.5
