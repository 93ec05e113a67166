"""The probability of winning a game from each score, and what a hand's result is worth by it."""

from dataclasses import dataclass

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.shipped import yardstick
from offjack.envs.game import Game, load_game
from offjack.envs.rng import Stream
from offjack.envs.rows import MAX_HOUSE_RULES, NOBODY, Array, Rows, game_winner, team_sign
from offjack.runtime.native.jit import inline, kernel

HANDS = 100_000
_RULE_PLACES = 256 ** np.arange(1, MAX_HOUSE_RULES + 1)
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

    def of_dealers(self, dealers: int, others: int) -> float:
        return float(_look_up(self.probs, self.lowest, dealers, others))

    def change(self, rows: Rows) -> Array:
        """How much each finished hand has raised the probability that seats 0 and 2 win the game."""
        return _changes(rows, self.probs, self.lowest)


def measure_win_table(agent: Agent, hands: int = HANDS) -> WinTable:
    """Play single hands with `agent` in all seats, and solve for the win probabilities that they imply."""
    game = agent.game
    rows = game.deal(range(hands), stream=Stream.MONITORING, dealers=np.zeros(hands, np.int64))
    agent.play(rows)
    packed, counts = np.unique(np.hstack([rows["points"], rows["claim"]]).view(np.int32), return_counts=True)
    results = packed.view(np.int8).reshape(-1, 4).astype(np.int64)
    lowest = -game.target if results[:, :2].min() < 0 else 0
    probs = np.full((game.target + game.engine.max_reward - lowest,) * 2, 0.5)
    _solve(probs, lowest, game.target, results, counts / hands)
    rows["target"] = game.target
    spread = float(game.rewards(rows).std())
    return WinTable(probs, lowest, float(_changes(rows, probs, lowest).std()) / spread, spread)


def win_table(game: Game) -> WinTable:
    """The win probabilities when everyone follows the published rules, under this game's house rules."""
    if (key := (game.engine, *game.rules.values())) not in _TABLES:
        _TABLES[key] = measure_win_table(yardstick(game))
    return _TABLES[key]


def worth(game: Game, rows: Rows) -> Array:
    """What finished hands are worth to seats 0 and 2, in points.

    A single hand is worth its reward. A hand of a game is worth the change in win probability, counted
    in the points that would make that change at the start of a game.
    """
    values = game.rewards(rows).astype(np.float64)
    in_game = np.flatnonzero(rows["target"])
    tables = rows["rules"][in_game] @ _RULE_PLACES + rows["target"][in_game]  # each mix of rules has its own
    for key in np.unique(tables):
        part = rows.take(which := in_game[tables == key])
        table = win_table(load_game(game, **game.rules_of(part), target=int(part["target"][0])))
        values[which] = table.change(part) / table.per_point
    return values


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
def _solve(probs: Array, lowest: int, target: int, results: Array, shares: Array) -> None:
    """Sweep from the high scores down until nothing moves. Scores can fall, so one sweep is not enough."""
    for _ in range(1000):
        moved = 0.0
        for i in range(len(probs) - 1, -1, -1):
            for j in range(len(probs) - 1, -1, -1):
                prob = 0.0
                for k in range(len(results)):
                    dealers, others = i + lowest + results[k, 0], j + lowest + results[k, 1]
                    prob += shares[k] * _after(probs, lowest, target, dealers, others, results[k, 2], results[k, 3])
                moved = max(moved, abs(prob - probs[i, j]))
                probs[i, j] = prob
        if moved < 1e-7:
            return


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
