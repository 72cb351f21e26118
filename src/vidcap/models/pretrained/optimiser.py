"""Muon (Jordan et al. 2024) for the adapters and Adam for the rest, on a rate that rises and then falls."""

from collections.abc import Mapping

import torch
from torch import Tensor

from vidcap.training.optimisers import Adam, Optimiser

WARM_UP = 0.03  # Of the steps.
MOMENTUM = 0.9
UPDATE_SIZE = 0.25  # The root mean square of Adam's updates, so that the two can share a rate.


class AdapterOptimiser(Optimiser):
    def __init__(self, parameters: Mapping[str, Tensor], rate: float, steps: int) -> None:
        adapters = {name: each for name, each in parameters.items() if name.endswith((".up", ".down"))}
        self.adam = Adam((each for name, each in parameters.items() if name not in adapters), rate)
        super().__init__([*adapters.values(), *self.adam.parameters])
        self.rate, self.steps = rate, steps
        self.state = {"velocity": [*map(torch.zeros_like, adapters.values())], **self.adam.state}

    def step(self, gradients: list[Tensor], number: int) -> None:
        share = min((number + 1) / (WARM_UP * self.steps), 1 - number / self.steps)
        self.adam.rate = rate = self.rate * share
        velocities = self.state["velocity"]
        for parameter, velocity, gradient in zip(self.parameters, velocities, gradients, strict=False):
            velocity.lerp_(gradient, 1 - MOMENTUM)
            direction = _orthogonalised(gradient.lerp(velocity, MOMENTUM))
            parameter.sub_(direction, alpha=rate * UPDATE_SIZE * max(parameter.shape) ** 0.5)
        self.adam.step(gradients[len(velocities) :], number)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """With every singular value near 1. One side is only the rank, so solving beats iterating."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    squares, axes = torch.linalg.eigh(matrix @ matrix.T)
    return (axes * (squares.clamp(min=0) + 1e-5 * squares[-1] + 1e-30).rsqrt()) @ axes.T @ matrix
