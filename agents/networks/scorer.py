"""Agents that give every action a logit."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.networks.choices import best_legal, legal_softmax
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError

CHUNK = 1024  # positions scored at a time: enough to hide a call's overhead, few enough to stay in the cache

Reading = Callable[[Array, Array], Array]
"""(logits, action masks) -> an answer for each position"""


class Scorer(Agent):
    """Takes the legal action with the highest logit. Its policy is their softmax."""

    shard_size = 2048

    @abstractmethod
    def score(self, rows: Rows, which: Array) -> tuple[Array, Array]:
        """The logits and the action masks of one or more positions, from the observation of the seat to act."""

    def act(self, views: Rows) -> Array:
        return self.act_in(views, np.arange(len(views)))

    def policy(self, views: Rows) -> Array:
        return self.policy_in(views, np.arange(len(views)))

    # An observation is made from the view of the seat to act, so positions need no hiding first.
    def act_in(self, rows: Rows, which: Array) -> Array:
        return self.read(best_legal, rows, which)

    def policy_in(self, rows: Rows, which: Array) -> Array:
        return self.read(legal_softmax, rows, which)

    def logits(self, views: Rows) -> Array:
        """[views, actions]. Those of illegal actions mean nothing."""
        return self.read(lambda logits, _: logits, views, np.arange(len(views)))

    def read(self, reading: Reading, rows: Rows, which: Array) -> Array:
        if not len(which):
            return reading(np.empty((0, self.game.actions), np.float32), np.empty((0, self.game.actions), np.int8))
        parts = []
        for chunk in chunks(which):
            logits, masks = self.score(rows, chunk)
            if np.isnan(logits.min()):
                raise InputError(f"{self.name} returned NaN: expected a finite logit for each action")
            parts.append(reading(logits, masks))
        return np.concatenate(parts)


def chunks(places: Array) -> list[Array]:
    return [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]
