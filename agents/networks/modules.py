"""Any torch module as an agent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import nn

from offjack.agents.networks.perceptron import Perceptron, Weights
from offjack.agents.networks.scorer import Reading, Scorer
from offjack.envs.game import Game
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError

ROUND = 64  # padded batches are a multiple of this

_PLAIN = torch.empty(0, dtype=torch.float32)
_LOCK = threading.Lock()
_ONE_AT_A_TIME = threading.Lock()  # Apple's backend cannot be called from two threads
_BORROWED: dict[nn.Module, list[Any]] = {}  # each part in use: how many calls use it, and the owner's mode


class Network(Scorer):
    """`module(observation[B, n]) -> logits[B, actions]`"""

    def __init__(self, game: Game, module: nn.Module, name: str | None = None) -> None:
        super().__init__(game, name or type(module).__name__)
        self.module = module

    def read(self, reading: Reading, rows: Rows, which: Array) -> Array:
        places = padded(which) if self._like().dtype == torch.bfloat16 else which
        with _ONE_AT_A_TIME if self._like().device.type == "mps" else nullcontext(), evaluating(self.module):
            return super().read(reading, rows, places)[: len(which)]

    def score(self, rows: Rows, which: Array) -> tuple[Array, Array]:
        observations, masks = self.game.observe(rows, which)
        return self._forward(torch.from_numpy(observations).to(self._like())), masks

    def _like(self) -> torch.Tensor:
        """A tensor of the type, and on the device, that the module's inputs should have."""
        tensors = chain(self.module.parameters(), self.module.buffers())
        return next((tensor for tensor in tensors if tensor.is_floating_point()), _PLAIN)

    def _forward(self, observations: torch.Tensor) -> Array:
        shape = len(observations), self.game.actions
        try:
            output = self.module(observations)
            if isinstance(output, torch.Tensor) and output.shape == shape:
                return output.float().cpu().contiguous().numpy()
            fault = f"returned {list(output.shape) if isinstance(output, torch.Tensor) else type(output).__name__}"
        except (RuntimeError, TypeError) as error:
            fault = f"raised {error!r}"
        wanted = f"observations [B, {self.game.observation_size}] to logits [B, {self.game.actions}]"
        raise InputError(f"{self.name} {fault}: for {self.game.name}, expected a module from {wanted}")


def padded(places: Array) -> Array:
    """Repeat the last place up to a round number. In bfloat16, torch keeps a kernel for every batch size it meets."""
    return np.concatenate([places, places[-1:].repeat(-len(places) % ROUND)])


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """Run a module in eval mode with no gradients, then put each part's mode back. Threads may overlap."""
    parts = list(module.modules())
    with _LOCK:
        for part in parts:
            _BORROWED.setdefault(part, [0, part.training])[0] += 1
        if any(part.training for part in parts):
            module.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        with _LOCK:
            for part in parts:
                _BORROWED[part][0] -= 1
                if not _BORROWED[part][0] and _BORROWED.pop(part)[1]:
                    part.training = True


def mlp(inputs: int, hidden: tuple[int, ...], outputs: int) -> nn.Sequential:
    """The shape of all our own networks."""
    layers: list[nn.Module] = []
    for width_in, width_out in zip((inputs, *hidden), hidden, strict=False):
        layers += [nn.Linear(width_in, width_out), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(hidden[-1], outputs))


def weights_of(module: nn.Module) -> Weights:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def module_of(network: Perceptron) -> nn.Sequential:
    module = mlp(network.game.observation_size, network.hidden, network.game.actions)
    module.load_state_dict({name: torch.tensor(array) for name, array in network.weights.items()})
    return module
