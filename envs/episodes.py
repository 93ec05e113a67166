"""A batch of tables, each playing one episode after another. Every face of the games is built on this."""

import secrets

import numpy as np

from offjack.envs.errors import whole_number
from offjack.envs.game import DRAWN_DEALERS, MAX_HANDS, Game
from offjack.envs.jit import kernel
from offjack.envs.options import Option
from offjack.envs.rng import MAX_SEED, Stream
from offjack.envs.rows import DONE, NOBODY, Array, Rows, put

EPISODE = Option("episode", "hand", ("hand", "game"))
MAX_TABLES = 2**22
_STREAM = int(Stream.ENV)


class Episodes:
    """Table `t` plays the episodes numbered `t`, `t + size`, and so on. Each is a hand, or a whole game."""

    def __init__(self, game: Game, size: int, episode: str, seed: int | None) -> None:
        self.game = game
        self.size = whole_number("size", size, 1, MAX_TABLES)
        self.whole_games = EPISODE.read(episode) == "game"
        self.rows = np.zeros(self.size, game.engine.row)
        self.hands = np.zeros(self.size, np.int64)
        self._blank = game.blank.copy()
        self._blank["target"] = self.whole_games * game.target
        self.reseed(secrets.randbelow(MAX_SEED) if seed is None else seed)

    def reseed(self, seed: int) -> None:
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        self.numbers = np.arange(-self.size, 0)

    def begin(self, tables: Array) -> None:
        """Start the next episode at these tables."""
        # As `Game.deal` or `Game.start_games`, but in place and without the checks, which cost more than the deal.
        deals = _count_on(self.numbers, self.hands, tables, MAX_HANDS if self.whole_games else 1)
        self.game.kernels.deal(self.rows, tables, self._blank, self.seed, _STREAM, deals, DRAWN_DEALERS)

    def settle(self, tables: Array | None = None) -> tuple[Array, Array, Array]:
        """Deal on in games whose hand is over: at these tables or, by default, wherever one is.

        Returns the tables whose episode is over, the reward there to seats 0 and 2, and whether it was cut short.
        """
        tables = _finished(self.rows) if tables is None else tables
        if not self.whole_games:
            return tables, _rewards(self.rows, tables), np.zeros(len(tables), np.bool_)
        finished: Rows = self.rows.take(tables)
        self.hands[tables] += 1
        winners = self.game.winners(finished)
        over = (winners != NOBODY) | (self.hands[tables] >= MAX_HANDS)
        going = tables[~over]
        numbers, hands = self.numbers[going], self.hands[going]
        put(self.rows, going, self.game.next_hands(finished[~over], numbers, hands, seed=self.seed, stream=Stream.ENV))
        cut_short = winners[over] == NOBODY
        return tables[over], np.where(cut_short, 0, 1 - 2 * winners[over]), cut_short


@kernel
def _count_on(numbers: Array, hands: Array, tables: Array, deals_apart: int) -> Array:
    """Move these tables on to their next episodes, and return the numbers of the first deals."""
    for table in tables:
        numbers[table], hands[table] = numbers[table] + len(numbers), 0
    return numbers[tables] * deals_apart


@kernel
def _finished(rows: Rows) -> Array:
    tables, found = np.empty(len(rows), np.int64), 0
    for table, row in enumerate(rows):
        tables[found] = table
        found += row.phase == DONE
    return tables[:found]


@kernel
def _rewards(rows: Rows, tables: Array) -> Array:
    rewards = np.empty(len(tables), np.int64)
    for i, table in enumerate(tables):
        rewards[i] = rows[table].points[0] - rows[table].points[1]
    return rewards
