"""The probability of winning a game from each score, and what a hand's result is worth by it."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.outcomes import HANDS, count_outcomes, usual_outcomes
from offjack.envs.game import Game, load_game
from offjack.envs.rows import NOBODY, Array, Rows, game_winner, team_sign
from offjack.runtime.native.jit import inline, kernel

LEAST_STAKE = 0.5  # of a single hand's, where the game is all but decided
_ONE_AT_A_TIME = threading.Lock()
_TABLES: dict[tuple[object, ...], "WinTable"] = {}


@dataclass(frozen=True)
class WinTable:
    """Assumes that both teams play alike, and that hands fall as they do when nobody heeds the score."""

    probs: Array
    """[dealers' score - lowest, the others' score - lowest]: the probability that the dealers win the game."""
    lowest: int
    """Lower scores count as this one."""
    per_point: float
    """How much probability one point of a hand is worth, at the start of a game."""
    spread: float
    """The standard deviation of a single hand's reward."""
    swings: Array
    """Laid out as `probs`: the standard deviation of the change that one hand makes to it."""

    def of_dealers(self, dealers: int, others: int) -> float:
        return float(_look_up(self.probs, self.lowest, dealers, others))

    def change(self, rows: Rows) -> Array:
        """How much each finished hand has raised the probability that seats 0 and 2 win the game."""
        return _changes(rows, self.probs, self.lowest)


def measure_win_table(agent: Agent, hands: int = HANDS) -> WinTable:
    """The win probabilities when `agent` sits in all seats."""
    return _table(agent.game, count_outcomes(agent, hands))


def win_table(game: Game) -> WinTable:
    """The win probabilities under this game's house rules, when everyone plays as `net`."""
    if (key := (game.engine, *game.rules.values())) not in _TABLES:
        with _ONE_AT_A_TIME:
            _TABLES[key] = _TABLES.get(key) or _table(game, usual_outcomes(game))
    return _TABLES[key]


def _table(game: Game, outcomes: Array) -> WinTable:
    results, shares = outcomes[:, :4].astype(np.int64), outcomes[:, 4] / outcomes[:, 4].sum()
    lowest = -game.target if results[:, :2].min() < 0 else 0
    probs = np.full((game.target + max(game.max_reward, results[:, :2].max()) - lowest,) * 2, 0.5)
    swings = _solve(probs, lowest, game.target, results, shares)
    spread = float(np.sqrt(np.cov(results[:, 0] - results[:, 1], aweights=shares, ddof=0)))
    return WinTable(probs, lowest, float(swings[-lowest, -lowest]) / spread, spread, swings)


def worth(game: Game, rows: Rows) -> Array:
    """What finished hands are worth to seats 0 and 2, in points.

    A single hand is worth its reward. A hand of a game is worth the change in win probability, counted
    in the points that would make that change at the start of a game.
    """
    values = game.rewards(rows).astype(np.float64)
    for which, part, table in _by_table(game, rows):
        values[which] = table.change(part) / table.per_point
    return values


def win_probs(game: Game, rows: Rows) -> Array:
    """The probability that seats 0 and 2 win the game, after each finished hand. NaN for a single hand."""
    probs = np.full(len(rows), np.nan)
    for which, part, table in _by_table(game, rows):
        before = _at_scores(part, table.probs, table.lowest)
        probs[which] = np.where(part["dealer"] & 1, 1 - before, before) + table.change(part)
    return probs.clip(0, 1)


def stakes(game: Game, rows: Rows) -> Array:
    """The standard deviation of `worth` at each position's score. Near the end of a game it is many times the usual."""
    usual = win_table(game).spread
    found = np.full(len(rows), usual)
    for which, part, table in _by_table(game, rows):
        found[which] = np.maximum(_at_scores(part, table.swings, table.lowest) / table.per_point, LEAST_STAKE * usual)
    return found


def _by_table(game: Game, rows: Rows) -> Iterator[tuple[Array, Rows, WinTable]]:
    """The hands of whole games, and their places, for each mix of house rules among them."""
    left = np.flatnonzero(rows["target"])
    while len(left):
        alike = (rows["rules"][left] == rows["rules"][left[0]]).all(axis=1)
        alike &= rows["target"][left] == rows["target"][left[0]]
        which, left = left[alike], left[~alike]
        part = rows.take(which)
        yield which, part, win_table(load_game(game, **game.rules_of(part), target=int(part["target"][0])))


@inline
def _look_up(probs: Array, lowest: int, dealers: int, others: int) -> float:
    top = len(probs) - 1
    return probs[min(max(dealers - lowest, 0), top), min(max(others - lowest, 0), top)]


@inline
def _after(probs: Array, lowest: int, target: int, dealers: int, others: int, claim: int, rival: int) -> float:
    """The probability of the team that has just dealt, given the new scores and the hand's claims."""
    winner = game_winner(dealers, others, claim, rival, target)
    return 1 - _look_up(probs, lowest, others, dealers) if winner == NOBODY else 1.0 - winner


@kernel
def _solve(probs: Array, lowest: int, target: int, results: Array, shares: Array) -> Array:
    """Sweep from the high scores down until nothing moves: scores can fall, so once is not enough. Returns `swings`."""
    swings = np.zeros_like(probs)
    for _ in range(1000):
        moved = 0.0
        for i in range(len(probs) - 1, -1, -1):
            for j in range(len(probs) - 1, -1, -1):
                prob = square = 0.0
                for k in range(len(results)):
                    dealers, others = i + lowest + results[k, 0], j + lowest + results[k, 1]
                    after = _after(probs, lowest, target, dealers, others, results[k, 2], results[k, 3])
                    prob, square = prob + shares[k] * after, square + shares[k] * after * after
                moved = max(moved, abs(prob - probs[i, j]))
                probs[i, j], swings[i, j] = prob, np.sqrt(max(square - prob * prob, 0.0))
        if moved < 1e-7:
            break
    return swings


@kernel
def _at_scores(rows: Rows, table: Array, lowest: int) -> Array:
    found = np.empty(len(rows))
    for i, row in enumerate(rows):
        found[i] = _look_up(table, lowest, row.score[row.dealer & 1], row.score[~row.dealer & 1])
    return found


@kernel
def _changes(rows: Rows, probs: Array, lowest: int) -> Array:
    changes = np.empty(len(rows))
    for i, row in enumerate(rows):
        us = row.dealer & 1
        them = 1 - us
        ours, theirs = row.score[us] + row.points[us], row.score[them] + row.points[them]
        after = _after(probs, lowest, row.target, ours, theirs, row.claim[us], row.claim[them])
        changes[i] = (after - _look_up(probs, lowest, row.score[us], row.score[them])) * team_sign(us)
    return changes
