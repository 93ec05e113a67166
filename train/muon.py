"""Muon (Jordan and others, 2024): momentum whose step moves a matrix equally far in every direction.

In self-play it learns far more from each deal than Adam does. torch has a Muon too, but that one always
works in bfloat16, which is many times slower than float32 on processors without it.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
_POLYNOMIAL, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
_ADAMS_STEP = 0.2  # the usual size of each weight's step under Adam, so that both can share a learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.precision = precision

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - MOMENTUM)
                direction = orthogonalise(matrix.grad.lerp(momentum, MOMENTUM), self.precision)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(direction, alpha=group["lr"] * _ADAMS_STEP * math.sqrt(max(matrix.shape)))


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
