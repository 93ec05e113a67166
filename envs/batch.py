"""The batch face: many tables stepped at once, with the caller acting for every seat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from offjack.envs.engine import Engine
from offjack.envs.episodes import Episodes
from offjack.envs.errors import InputError
from offjack.envs.game import Game, load_game
from offjack.envs.jit import kernel
from offjack.envs.rows import NOBODY, SEATS, Array, Rows, team


@dataclass(frozen=True)
class BatchStep:
    """The tables after a step. The arrays are new each time, and the caller's to keep."""

    observation: Array
    """float32[size, features], for the seat to act."""
    action_mask: Array
    """int8[size, actions]"""
    seat: Array
    """int64[size]: who acts next."""
    rewards: Array
    """float32[size, 4]: each seat's reward where the step ended an episode, and 0 elsewhere."""
    done: Array
    """bool[size]: the step ended an episode, and the other arrays show the next one's first decision."""
    truncated: Array
    """bool[size]: the episode that ended was a game cut short."""


class BatchEnv:
    """`size` tables of one game. Keywords other than `seed` and `episode` are house rules."""

    def __init__(
        self, game: str | Engine | Game, size: int, seed: int = 0, *, episode: str = "hand", **house_rules: object
    ) -> None:
        self.game = load_game(game, **house_rules)
        self._episodes = Episodes(self.game, size, episode, seed)
        self.size = self._episodes.size
        self._tables = np.arange(self.size)  # no caller can touch their rows, so they go to the kernels unvetted
        self._dealt = False

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start a new episode at every table."""
        if seed is not None:
            self._episodes.reseed(seed)
        self._episodes.begin(self._tables)
        self._dealt = True
        return self._report(*self._episodes.settle())

    def step(self, actions: ArrayLike) -> BatchStep:
        """Take one action at each table. If any is illegal, raise `ValueError` and take none."""
        if not self._dealt:
            raise InputError("no cards are dealt yet: call reset() first")
        self.game._step(self._episodes.rows, actions, self._tables)
        over, rewards, cut_short = self._episodes.settle()
        self._episodes.begin(over)
        return self._report(over, rewards, cut_short)

    def _report(self, over: Array, rewards: Array, cut_short: Array) -> BatchStep:
        rows = self._episodes.rows
        others = _by_table(rows, over, rewards, cut_short)  # first, while the rows are still in the cache
        return BatchStep(*self.game._observe(rows, self._tables, NOBODY), *others)


@kernel
def _by_table(rows: Rows, over: Array, rewards: Array, cut_short: Array) -> tuple[Array, Array, Array, Array]:
    """A step's `seat`, `rewards`, `done` and `truncated`, from the episodes that are `over`."""
    seats, by_seat = np.empty(len(rows), np.int64), np.zeros((len(rows), SEATS), np.float32)
    done, truncated = np.zeros(len(rows), np.bool_), np.zeros(len(rows), np.bool_)
    for table, row in enumerate(rows):
        seats[table] = row.seat
    for i, table in enumerate(over):
        done[table], truncated[table] = True, cut_short[i]
        for seat in range(SEATS):
            by_seat[table, seat] = rewards[i] * (1.0 - 2 * team(seat))
    return seats, by_seat, done, truncated
