"""Contract tables: how each deal turns out under every contract.

With the table in hand, the auction is a small tree whose leaves are known. This holds only for card play
that ignores the bids that did not win, as `basic` does.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from offjack.agents.base import Agent
from offjack.envs.engine import Engine
from offjack.envs.game import Game
from offjack.envs.rng import Stream
from offjack.envs.rows import AUCTION, DONE, NOBODY, SEATS, Array, Rows
from offjack.runtime.options import Value


@dataclass(frozen=True)
class ContractTable:
    columns: Array
    """[the maker's place from the dealer, the winning bid]: the contract's column."""
    points: Array
    """[deal, column, team]"""
    claims: Array

    def finish(self, rows: Rows, deals: Array) -> None:
        """Fill in the results of positions whose auction is over. `deals` are their rows of the table."""
        made = np.flatnonzero(rows["maker"] != NOBODY)
        columns = self.columns[_places(rows)[made], rows["bid"][made]]
        rows["points"][made] = self.points[deals[made], columns]
        rows["claim"][made] = self.claims[deals[made], columns]
        rows["phase"] = DONE


def contract_table(deals: Rows, player: Agent) -> ContractTable:
    """Play out every contract of these fresh deals, with `player` in all seats. They must share their house rules."""
    game, routes = player.game, _routes(player.game.engine, tuple(player.game.rules_of(deals).items()))
    columns = np.zeros((SEATS, game.actions), np.int64)
    points, claims = np.zeros((2, len(deals), len(routes), 2), np.int8)
    for column, (contract, route) in enumerate(routes.items()):
        rows = deals.take(np.arange(len(deals)))
        for action in route:
            game.step(rows, np.full(len(rows), action))
        player.play(rows)
        columns[contract], points[:, column], claims[:, column] = column, rows["points"], rows["claim"]
    return ContractTable(columns, points, claims)


def branch(game: Game, rows: Rows, actions: Array) -> tuple[Rows, Array, Array]:
    """Take each action marked in `actions[row, action]`. Returns the new rows, their parents and their actions."""
    parents, taken = np.nonzero(actions)
    children = rows.take(parents)
    game.step(children, taken)
    return children, parents, taken


def _places(rows: Rows) -> Array:
    return (rows["maker"] - rows["dealer"]) % SEATS


@cache
def _routes(engine: Engine, house_rules: tuple[tuple[str, Value], ...]) -> dict[tuple[int, int], tuple[int, ...]]:
    """One auction that ends in each contract. The calls allowed must not depend on the cards."""
    routes: dict[tuple[int, int], tuple[int, ...]] = {}
    game = Game(engine, dict(house_rules))
    rows = game.deal([0], stream=Stream.ENV)
    while len(rows):
        rows = branch(game, rows, game.legal(rows))[0]
        ended = rows[(rows["phase"] != AUCTION) & (rows["maker"] != NOBODY)]
        for place, row in zip(_places(ended), ended, strict=True):
            routes.setdefault((int(place), int(row["bid"])), tuple(row["history"][: row["turn"]].tolist()))
        rows = rows[rows["phase"] == AUCTION]
    return routes
