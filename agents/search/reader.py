"""One small network that predicts the moves of all the usual kinds of player at once.

Most of a search's passes only weigh deals, for which a rough policy will do. A reader takes a third of the time that
the kinds' own networks do. Rollouts are still played by those.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.choices import best_of
from offjack.agents.networks.checkpoint import read_tensors
from offjack.agents.networks.perceptron import Perceptron
from offjack.agents.networks.scorer import CHUNK
from offjack.envs.game import Game
from offjack.envs.rows import Array, Rows
from offjack.runtime.native.bits import has, lowest
from offjack.runtime.native.jit import kernel
from offjack.runtime.native.memory import borrowed


@dataclass(frozen=True)
class Reader:
    network: Perceptron
    """Its outputs are the logits of one kind after another."""
    kinds: int

    def total_probs(self, rows: Rows, which: Array, legal: Array, sets: Array) -> Array:
        """[positions, kinds]: the probability of a set of actions in each. `legal` are sets too."""
        probs = np.empty((len(which), self.kinds))
        for part in (slice(start, start + CHUNK) for start in range(0, len(which), CHUNK)):
            logits = self.network.outputs(rows, which[part], self.kinds * self.network.game.actions)[0]
            _add_up(logits.reshape(len(logits), self.kinds, -1), legal[part], sets[part], probs[part])
        return probs


def reader_path(game: Game) -> Path:
    return Path(str(files("offjack.checkpoints") / "readers" / f"{game.name}.safetensors"))


def shipped_reader(players: Sequence[Agent]) -> Reader | None:
    """The reader of these players, one for each kind, if they are the very ones that it copied."""
    game = players[0].game
    tensors, entries = read_tensors(reader_path(game))
    if entries["players"] != identify(players):
        return None
    return Reader(Perceptron(game, tensors, "the reader"), len(players))


def identify(players: Sequence[Agent]) -> str:
    """A checksum of the weights of those that are our own networks."""
    weights = [player.weights if isinstance(player, Perceptron) else {} for player in players]
    return hashlib.sha256(b"".join(own[name].tobytes() for own in weights for name in sorted(own))).hexdigest()


@kernel
def _add_up(logits: Array, legal: Array, sets: Array, probs: Array) -> None:
    logits = borrowed(logits)
    for i in range(len(logits)):
        for kind in range(logits.shape[1]):
            own, actions, inside, total = logits[i, kind], legal[i], 0.0, 0.0
            top = own[best_of(own, actions)]
            while actions:
                action, actions = lowest(actions), actions & (actions - 1)
                odds = np.exp(own[action] - top)
                inside, total = inside + has(sets[i], action) * odds, total + odds
            probs[i, kind] = inside / total
