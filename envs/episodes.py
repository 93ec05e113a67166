"""A batch of tables, each playing one episode after another. Every face of the games is built on this."""

import secrets
from functools import cache

import numpy as np

from offjack.envs.engine import Engine
from offjack.envs.errors import whole_number
from offjack.envs.game import MAX_HANDS, Game
from offjack.envs.jit import inline, kernel
from offjack.envs.kernels import kernels_of, winner_after
from offjack.envs.options import Option
from offjack.envs.rng import MAX_SEED, Stream, deal_key
from offjack.envs.rows import NOBODY, Array, Rows, left_of

EPISODE = Option("episode", "hand", ("hand", "game"))
MAX_TABLES = 2**22
_STREAM = int(Stream.ENV)
_NUMBER, _HANDS = range(2)

State = tuple[Rows, Array, Rows, int]
"""The rows; each table's episode number and how many hands of it are played; a blank row; and the seed."""


class Episodes:
    """Table `t` plays the episodes numbered `t`, `t + size`, and so on. Each is a hand, or a whole game."""

    def __init__(self, game: Game, size: int, episode: str, seed: int | None) -> None:
        self.game = game
        self.size = whole_number("size", size, 1, MAX_TABLES)
        self.whole_games = EPISODE.read(episode) == "game"
        self.rows = np.zeros(self.size, game.engine.row)
        self._counts = np.zeros((self.size, 2), np.int64)
        self._blank = game.blank.copy()
        self._blank["target"] = self.whole_games * game.target
        self.reseed(secrets.randbelow(MAX_SEED) if seed is None else seed)

    @property
    def state(self) -> State:
        return self.rows, self._counts, self._blank, self.seed

    @property
    def numbers(self) -> Array:
        """The number of the episode at each table."""
        return self._counts[:, _NUMBER]

    def reseed(self, seed: int) -> None:
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        self.numbers[:] = np.arange(-self.size, 0)

    def begin(self, tables: Array) -> None:
        """Start the next episode at these tables."""
        dealing_of(self.game.engine).begin(*self.state, tables)

    def settle(self, tables: Array) -> tuple[Array, Array, Array]:
        """The hand is over at these tables: deal on where the game is not.

        Returns the tables whose episode is over, the reward there to seats 0 and 2, and whether it was cut short.
        """
        return dealing_of(self.game.engine).settle(*self.state, tables)


class Dealing:
    """The compiled side of `Episodes`. It deals the same cards as `Game.deal`, `start_games` and `next_hands`."""

    def __init__(self, engine: Engine) -> None:
        deal_one, deck_size = kernels_of(engine).deal_one, len(engine.cards)

        @inline
        def deal_hand(state: State, table: int, dealer: int, deck: Array) -> None:
            rows, counts, blank, seed = state
            number = counts[table, _NUMBER] * (MAX_HANDS if blank[0].target else 1) + counts[table, _HANDS]
            deal_one(rows, table, blank, deal_key(seed, _STREAM, number), dealer, deck)

        @inline
        def begin_one(state: State, table: int, deck: Array) -> None:
            _, counts, _, _ = state
            counts[table, _NUMBER], counts[table, _HANDS] = counts[table, _NUMBER] + len(counts), 0
            deal_hand(state, table, NOBODY, deck)

        @inline
        def settle_one(state: State, table: int, deck: Array) -> tuple[bool, int, bool]:
            rows, counts, blank, _ = state
            row = rows[table]
            if not blank[0].target:
                return True, row.points[0] - row.points[1], False
            counts[table, _HANDS] += 1
            winner = winner_after(row)
            if winner != NOBODY:
                return True, 1 - 2 * winner, False
            if counts[table, _HANDS] >= MAX_HANDS:
                return True, 0, True
            ours, theirs = row.score[0] + row.points[0], row.score[1] + row.points[1]
            deal_hand(state, table, left_of(row.dealer), deck)
            row.score[0], row.score[1] = ours, theirs
            return False, 0, False

        def begin(rows: Rows, counts: Array, blank: Rows, seed: int, tables: Array) -> None:
            deck = np.empty(deck_size, np.int8)
            for table in tables:
                begin_one((rows, counts, blank, seed), table, deck)

        def settle(rows: Rows, counts: Array, blank: Rows, seed: int, tables: Array) -> tuple[Array, Array, Array]:
            deck, rewards = np.empty(deck_size, np.int8), np.empty(len(tables), np.int64)
            over, cut_short = np.empty(len(tables), np.bool_), np.empty(len(tables), np.bool_)
            for i, table in enumerate(tables):
                over[i], rewards[i], cut_short[i] = settle_one((rows, counts, blank, seed), table, deck)
            return tables[over], rewards[over], cut_short[over]

        self.begin_one, self.settle_one = begin_one, settle_one
        self.begin, self.settle = kernel(begin, *engine.parts), kernel(settle, *engine.parts)


dealing_of = cache(Dealing)
