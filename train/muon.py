"""Muon (Jordan and others, 2024): momentum whose step moves a matrix equally far in every direction.

In self-play it learns far more from each deal than Adam does. torch has a Muon too, but that one always
works in bfloat16, which is many times slower than float32 on processors without it.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
BLOCK = 128
_POLYNOMIAL, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
_ADAMS_STEP = 0.2  # the usual size of each weight's step under Adam, so that both can share a learning rate


class Muon(torch.optim.Optimizer):
    """A tall matrix is treated as several of at most BLOCK rows, which is less work, and can be shared out."""

    def __init__(self, matrices: Iterable[Any], lr: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.precision = precision
        self.map: Callable[..., Iterable[None]] = map

    def step(self) -> None:  # type: ignore[override]
        blocks: list[tuple[Tensor, ...]] = []
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is not None:
                self.state[matrix] = self.state[matrix] or {"momentum": torch.zeros_like(matrix)}
                tensors = matrix.detach(), matrix.grad, self.state[matrix]["momentum"]
                blocks += zip(*(tensor.chunk(math.ceil(len(matrix) / BLOCK)) for tensor in tensors), strict=True)
        list(self.map(self._move, blocks))

    def _move(self, block: tuple[Tensor, ...]) -> None:
        (weights, gradient, momentum), group = block, self.param_groups[0]
        momentum.lerp_(gradient, 1 - MOMENTUM)
        direction = orthogonalise(gradient.lerp(momentum, MOMENTUM), self.precision)
        weights.mul_(1 - group["lr"] * group["weight_decay"])
        weights.sub_(direction, alpha=group["lr"] * _ADAMS_STEP * math.sqrt(max(weights.shape)))


def orthogonalise(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """Bring every singular value near to 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T, precision).T
    linear, cubic, quintic = _POLYNOMIAL
    wide = (matrix / matrix.norm().clamp(min=1e-12)).to(precision)
    for _ in range(_ROUNDS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide
