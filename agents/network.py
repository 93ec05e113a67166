"""Any torch module as an agent."""

import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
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
ROUND = 64  # padded batches are a multiple of this

_PLAIN = torch.empty(0, dtype=torch.float32)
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
        return self.act_in(views, np.arange(len(views)))

    def policy(self, views: Rows) -> Array:
        return self.policy_in(views, np.arange(len(views)))

    # An observation is made from the view of the seat to act, so positions need no hiding first.
    def act_in(self, rows: Rows, which: Array) -> Array:
        return self._read(best_legal, rows, which)

    def policy_in(self, rows: Rows, which: Array) -> Array:
        return self._read(legal_softmax, rows, which)

    def logits(self, views: Rows) -> Array:
        """The module's outputs, at illegal actions too."""
        return self._read(lambda logits, _: logits, views, np.arange(len(views)))

    def _read(self, reading: Callable[[Array, Array], Array], rows: Rows, which: Array) -> Array:
        """Apply `reading` to the logits and action masks of these positions, a chunk at a time."""
        if not len(which):
            return reading(np.empty((0, self.game.actions), np.float32), np.empty((0, self.game.actions), np.int8))
        parts = []
        with evaluating(self.module) as like:
            for chunk in chunks(which, padded=like.dtype == torch.bfloat16):
                observations, masks = self.game.observe(rows, chunk)
                logits = self._forward(torch.from_numpy(observations).to(like))
                if np.isnan(logits.min()):
                    raise InputError(f"{self.name} returned NaN: expected a finite logit for each action")
                parts.append(reading(logits, masks))
        self._mention_other_rules(rows[which[0] :])
        return np.concatenate(parts)[: len(which)]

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

    def _mention_other_rules(self, views: Rows) -> None:
        if self.trained_under is None or views["rules"][0].tobytes() in self._rules_checked:
            return
        self._rules_checked.add(views["rules"][0].tobytes())
        rules = self.game.rules_of(views).items()
        if changed := {name: value for name, value in rules if self.trained_under.get(name, value) != value}:
            trained = spell_pairs({name: self.trained_under[name] for name in changed})
            message = f"{self.name} was trained under {trained}, not {spell_pairs(changed)}, and may play worse"
            warnings.warn(message, stacklevel=2)


def chunks(places: Array, padded: bool) -> list[Array]:
    """The places of each forward pass. `padded` repeats some at the end, to make a round number.

    In bfloat16, torch compiles and keeps a kernel for every batch size that it meets.
    """
    if padded:
        places = np.concatenate([places, np.full(-len(places) % ROUND, places[-1])])
    return [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]


@contextmanager
def evaluating(module: nn.Module) -> Iterator[torch.Tensor]:
    """Run a module in eval mode with no gradients, then put each part's mode back. Threads may overlap.

    Yields a tensor of the type, and on the device, that the module's inputs should have.
    """
    parts = list(module.modules())
    like = next((t for t in chain(module.parameters(), module.buffers()) if t.is_floating_point()), _PLAIN)
    with _LOCK:
        for part in parts:
            _BORROWED.setdefault(part, [0, part.training])[0] += 1
        if any(part.training for part in parts):
            module.eval()
    try:
        with torch.inference_mode():
            yield like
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
