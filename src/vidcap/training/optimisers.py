"""Adam and SGD as one fused step over all parameters.

`torch.optim`'s classes import the compiler, which costs every job about two seconds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor


class Optimiser(ABC):
    state: dict[str, list[Tensor]]  # What a checkpoint must keep.

    def __init__(self, parameters: Iterable[Tensor]) -> None:
        self.parameters = list(parameters)

    @abstractmethod
    def step(self, gradients: list[Tensor], number: int) -> None:
        """Apply the gradients of step `number`, counted from 0."""

    def zeros(self) -> list[Tensor]:
        return [torch.zeros_like(parameter) for parameter in self.parameters]


class Adam(Optimiser):
    """`l2` adds `l2 / 2` times the squared weights to the loss, leaving out biases and norms' gains."""

    def __init__(self, parameters: Iterable[Tensor], rate: float, l2: float = 0.0) -> None:
        super().__init__(parameters)
        self.rate, self.l2 = rate, l2
        self.state = {"mean": self.zeros(), "square": self.zeros()}

    def step(self, gradients: list[Tensor], number: int) -> None:
        count = torch.tensor(number + 1.0, device=gradients[0].device)
        for is_matrix in (True, False):
            chosen = [
                at for at, parameter in enumerate(self.parameters) if (parameter.dim() > 1) == is_matrix
            ]
            if not chosen:
                continue
            weights, changes, means, squares = (
                [tensors[at] for at in chosen]
                for tensors in (self.parameters, gradients, *self.state.values())
            )
            torch._fused_adam_(
                weights,
                changes,
                means,
                squares,
                [],
                [count] * len(chosen),
                lr=self.rate,
                beta1=0.9,
                beta2=0.98,
                weight_decay=self.l2 if is_matrix else 0.0,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


class Sgd(Optimiser):
    """With momentum, the gradient's norm clipped to `clip`, and the rate halved every `halve_every` steps."""

    def __init__(
        self, parameters: Iterable[Tensor], rate: float, momentum: float, clip: float, halve_every: int
    ) -> None:
        super().__init__(parameters)
        self.rate, self.momentum, self.clip, self.halve_every = rate, momentum, clip, halve_every
        self.state = {"velocity": self.zeros()}

    def step(self, gradients: list[Tensor], number: int) -> None:
        norm = torch.nn.utils.get_total_norm(gradients)
        torch._fused_sgd_(
            self.parameters,
            gradients,
            self.state["velocity"],
            weight_decay=0.0,
            momentum=self.momentum,
            lr=self.rate * 0.5 ** (number // self.halve_every),
            dampening=0.0,
            nesterov=False,
            maximize=False,
            is_first_step=False,
            grad_scale=(norm / self.clip).clamp(min=1.0),
        )
