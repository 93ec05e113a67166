"""The sampling bot: guess the hidden cards many times, play every option out, and take the best mean."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from offjack.agents.base import Agent, AgentError, position_of, take_turns, without_score
from offjack.agents.chances import worth
from offjack.agents.inference import likely_worlds
from offjack.envs.engine import Engine
from offjack.envs.errors import InputError, quote, whole_number
from offjack.envs.game import Game, load_game
from offjack.envs.rng import MAX_SEED
from offjack.envs.rows import DONE, SEATS, Array, Rows

MAX_SAMPLES, MAX_INFERENCE = 20_000, 32
CHUNK = 4096  # sampled deals in one lockstep batch, before they are multiplied by the candidates


@dataclass(frozen=True)
class Valuation:
    """Arrays of [decisions, actions], with NaN at illegal actions. Values are points to the mover's team."""

    values: Array
    errors: Array
    """The standard error of each value."""
    gap_errors: Array
    """The standard error of each value's gap to that of `choices`. The samples are shared, so it is smaller."""
    equals: Array
    """The lowest action that comes to the same, or -1."""
    choices: Array
    """[decisions]: what the search takes."""


class Search(Agent):
    """One search for both games and every kind of decision.

    `rollout` plays the sampled deals out: an agent, an agent's name, or a torch module from observations to
    logits. `partner` and `opponents` take its place in their seats, if given.

    `inference=n` draws n times as many deals, and keeps those that best explain what the other seats did.
    `caution=z` leaves the rollout player's own choice only for a gain of more than z standard errors.
    In a whole game, results are valued by the chance of winning it, unless `heed_score` is off.
    """

    shard_size = 32

    def __init__(
        self,
        game: str | Engine | Game,
        rollout: object = "basic",
        *,
        partner: object = None,
        opponents: object = None,
        samples: int = 64,
        inference: int = 0,
        caution: float = 0.0,
        heed_score: bool = True,
        seed: int = 0,
        name: str = "search",
    ) -> None:
        from offjack.agents.registry import load  # which in turn builds searches

        super().__init__(load_game(game), name)
        self.samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        self.inference = whole_number("inference", inference, 0, MAX_INFERENCE)
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        if not isinstance(caution, Real) or not 0 <= caution < math.inf:
            raise InputError(f"caution must be a number from 0 up, not {quote(caution)}")
        self.caution: float = caution
        self.heed_score: bool = heed_score
        self.players: list[Agent] = [load(self.game, rollout)]
        self.roles: Array = np.zeros(SEATS, np.int8)  # the player in each seat, clockwise from the searcher's
        for seats, player in (([2], partner), ([1, 3], opponents)):
            if player is not None:
                self.roles[seats] = len(self.players)
                self.players.append(load(self.game, player))
        if self.caution and self.players[0].open_hand:
            raise InputError("an open-hand player has no choice of its own to fall back on: leave caution at 0")

    def act(self, views: Rows) -> Array:
        equals = self.game.equals(views)
        actions = (equals >= 0).argmax(axis=1)
        torn = np.flatnonzero(equals.max(axis=1) > actions)
        actions[torn] = self.evaluate(views.take(torn)).choices
        return actions

    def values(self, env: Any) -> dict[int, tuple[float, float]]:
        """Each legal action's value and standard error, for the seat to act in an env."""
        found = self.evaluate(position_of(env, self.game))
        legal = np.flatnonzero(found.equals[0] >= 0)
        return {int(a): (float(found.values[0, a]), float(found.errors[0, a])) for a in legal}

    def evaluate(self, views: Rows) -> Valuation:
        """Value every legal action of the seat to act, from its view alone."""
        views = self.game.view(views)
        if (views["phase"] == DONE).any():
            raise InputError("the hand is over, so there is nothing to choose")
        if not self.heed_score:
            views = without_score(views)
        equals = self.game.equals(views)
        values, errors, gap_errors = np.full((3, *equals.shape), np.nan)
        choices = np.empty(len(views), np.int64)
        step = max(CHUNK // self.samples, 1)
        for start in range(0, len(views), step):
            part = slice(start, start + step)
            try:
                values[part], errors[part], gap_errors[part], choices[part] = self._value(views[part], equals[part])
            except AgentError as error:
                raise InputError(f"in a rollout of {self.name}: {error}") from error.__cause__
        return Valuation(values, errors, gap_errors, equals, choices)

    def _value(self, views: Rows, equals: Array) -> tuple[Array, Array, Array, Array]:
        worlds, weights = self._worlds(views)
        decisions, actions = np.nonzero(equals == np.arange(self.game.actions))
        results, weights = self._roll_out(worlds, weights, decisions, actions)
        candidate = np.full(equals.shape, -1)
        candidate[decisions, actions] = np.arange(len(actions))
        candidate = np.take_along_axis(candidate, equals, axis=1)  # equal actions share a candidate

        def spread(figures: Array) -> Array:
            return np.where(equals >= 0, figures[candidate], np.nan)

        def gap_errors(base: Array) -> Array:
            return spread(_standard_errors(results - results[candidate[everyone, base]][decisions], weights))

        everyone = np.arange(len(views))
        values = spread((results * weights).sum(axis=1))
        choices = np.nanargmax(values, axis=1)
        if self.caution:
            own = self.players[0].act(views)
            gains = values - values[everyone, own, None] - self.caution * gap_errors(own)
            choices = np.where(np.nanmax(gains, axis=1) > 0, np.nanargmax(gains, axis=1), own)
        return values, spread(_standard_errors(results, weights)), gap_errors(choices), choices

    def _worlds(self, views: Rows) -> tuple[Rows, Array]:
        if not self.inference:
            return self.game.sample(views, self.samples, self.seed), np.ones((len(views), self.samples))
        pool = self.samples * self.inference
        worlds, weights = likely_worlds(views, self.players, self.roles, pool, self.samples, self.seed)
        kept = np.argsort(weights == 0, axis=1, kind="stable")[:, : (weights > 0).sum(axis=1).max()]
        kept += np.arange(len(views))[:, None] * pool
        return worlds.take(kept), weights.take(kept)

    def _roll_out(self, worlds: Rows, weights: Array, decisions: Array, actions: Array) -> tuple[Array, Array]:
        """Each candidate's worth to the mover in each of its decision's worlds, and weights that sum to 1."""
        weights = (weights / weights.sum(axis=1, keepdims=True))[decisions]
        candidates, samples = np.nonzero(weights)
        rows = worlds.take(decisions[candidates] * worlds.shape[1] + samples)
        movers = rows["seat"].copy()
        self.game.step(rows, actions[candidates])
        if len(self.players) == 1:
            self.players[0].play(rows)
        else:
            take_turns(rows, self.players, self.roles[(np.arange(SEATS) - movers[:, None]) % SEATS])
        results = np.zeros(weights.shape)
        results[candidates, samples] = worth(self.game, rows) * (1 - 2 * (movers & 1))
        return results, weights


def _standard_errors(results: Array, weights: Array) -> Array:
    """Of weighted means, row by row. A single sample tells nothing of its error, which is then taken as huge."""
    deviations = results - (results * weights).sum(axis=1, keepdims=True)
    freedom = 1 - np.square(weights).sum(axis=1)
    return np.where(freedom > 0, np.sqrt(np.square(weights * deviations).sum(axis=1) / np.maximum(freedom, 1e-12)), 1e9)
