"""Any torch module as an agent."""

import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import nn

from offjack.agents.base import Agent
from offjack.agents.choices import best_legal, legal_softmax
from offjack.envs.errors import InputError
from offjack.envs.game import Game
from offjack.envs.options import Value, spell_pairs
from offjack.envs.rows import Array, Rows

CHUNK = 1024  # rows a forward pass: enough to hide torch's overhead, few enough to stay in cache

_LOCK = threading.Lock()
_BORROWED: dict[nn.Module, list[Any]] = {}  # each part in use: how many calls use it, and the owner's mode


class Network(Agent):
    """Takes the legal action with the highest logit. `module(observation[B, n]) -> logits[B, actions]`."""

    shard_size = 2048

    def __init__(
        self, game: Game, module: nn.Module, name: str | None = None, trained_under: Mapping[str, Value] | None = None
    ) -> None:
        super().__init__(game, name or type(module).__name__)
        self.module = module
        self.trained_under = trained_under
        self._rules_checked: set[bytes] = set()

    def act(self, views: Rows) -> Array:
        return best_legal(*self.logits(views))

    def policy(self, views: Rows) -> Array:
        return legal_softmax(*self.logits(views))

    def logits(self, views: Rows) -> tuple[Array, Array]:
        """The module's outputs and the action masks."""
        self._mention_other_rules(views)
        logits = np.empty((len(views), self.game.actions), np.float32)
        masks = np.empty(logits.shape, np.int8)
        like = next((t for t in chain(self.module.parameters(), self.module.buffers()) if t.is_floating_point()), None)
        with evaluating(self.module):
            for start in range(0, len(views), CHUNK):
                chunk = slice(start, start + CHUNK)
                observations, masks[chunk] = self.game.observe(views[chunk])
                inputs = torch.from_numpy(observations)
                logits[chunk] = self._forward(inputs if like is None else inputs.to(like))
        if np.isnan(logits).any():
            raise InputError(f"{self.name} returned NaN: expected a finite logit for each action")
        return logits, masks

    def _forward(self, observations: torch.Tensor) -> Array:
        shape = len(observations), self.game.actions
        try:
            output = self.module(observations)
            if isinstance(output, torch.Tensor) and output.shape == shape:
                return output.float().cpu().numpy()
            fault = f"returned {list(output.shape) if isinstance(output, torch.Tensor) else type(output).__name__}"
        except (RuntimeError, TypeError) as error:
            fault = f"raised {error!r}"
        wanted = f"observations [B, {self.game.observation_size}] to logits [B, {self.game.actions}]"
        raise InputError(f"{self.name} {fault}: for {self.game.name}, expected a module from {wanted}")

    def _mention_other_rules(self, views: Rows) -> None:
        if self.trained_under is None or not len(views) or views["rules"][0].tobytes() in self._rules_checked:
            return
        self._rules_checked.add(views["rules"][0].tobytes())
        rules = self.game.rules_of(views).items()
        if changed := {name: value for name, value in rules if self.trained_under.get(name, value) != value}:
            trained = spell_pairs({name: self.trained_under[name] for name in changed})
            message = f"{self.name} was trained under {trained}, not {spell_pairs(changed)}, and may play worse"
            warnings.warn(message, stacklevel=2)


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """Run a module in eval mode with no gradients, then put each part's mode back. Threads may overlap."""
    parts = list(module.modules())
    with _LOCK:
        for part in parts:
            _BORROWED.setdefault(part, [0, part.training])[0] += 1
        module.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        with _LOCK:
            for part in parts:
                _BORROWED[part][0] -= 1
                if not _BORROWED[part][0]:
                    part.training = _BORROWED.pop(part)[1]


def mlp(inputs: int, hidden: tuple[int, ...], outputs: int) -> nn.Sequential:
    """The shape of all our own networks."""
    layers: list[nn.Module] = []
    for width_in, width_out in zip((inputs, *hidden), hidden, strict=False):
        layers += [nn.Linear(width_in, width_out), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(hidden[-1], outputs))
