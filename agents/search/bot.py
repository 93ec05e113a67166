"""The sampling bot: guess the hidden cards many times, play every option out, and take the best mean."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from offjack.agents.base import Agent, AgentError, position_of
from offjack.agents.search.inference import likely_worlds
from offjack.agents.search.rollouts import Cutoff, Evaluator, roll_out
from offjack.agents.search.samplers import Sampler, checked_samples
from offjack.agents.search.tally import Tally
from offjack.agents.winning import win_table
from offjack.agents.wrappers import without_score
from offjack.envs.engine import Engine
from offjack.envs.game import Game, load_game
from offjack.envs.rng import MAX_SEED
from offjack.envs.rows import DONE, SEATS, Array, Rows
from offjack.runtime.errors import InputError, quote, whole_number
from offjack.runtime.options import Option
from offjack.runtime.pool import stop_if_abandoned

MAX_SAMPLES, MAX_INFERENCE, MAX_DEPTH = 20_000, 32, 1000
LEAF = Option("leaf", "any", ("any", "own"))
CHUNK = 16_384  # sampled deals in one lockstep batch, before they are multiplied by the candidates
FIRST_HEAT = 16  # samples in a race; each later heat doubles the total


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


class SamplingBot(Agent):
    """The search itself, over players that are already agents. `Search` is its public form, and has the settings."""

    shard_size = 128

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
        race: bool = False,
        heed_score: bool = True,
        depth: int | None = None,
        leaf: str | None = None,
        evaluator: object = None,
        sampler: Sampler | None = None,
        seed: int = 0,
        name: str = "search",
    ) -> None:
        super().__init__(load_game(game), name)
        self.samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        self.inference = whole_number("inference", inference, 0, MAX_INFERENCE)
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        if not isinstance(caution, Real) or not 0 <= caution < math.inf:
            raise InputError(f"caution must be a number from 0 up, not {quote(caution)}")
        self.caution: float = caution
        self.race: bool = race
        self.heed_score: bool = heed_score
        self.players: list[Agent] = [self._load(rollout)]
        self.roles: Array = np.zeros(SEATS, np.int8)  # the player in each seat, clockwise from the searcher's
        for seats, player in (([2], partner), ([1, 3], opponents)):
            if player is not None:
                self.roles[seats] = len(self.players)
                self.players.append(self._load(player))
        if self.caution and self.players[0].open_hand:
            raise InputError("an open-hand player has no choice of its own to fall back on: leave caution at 0")
        if sampler is not None and (self.inference or not callable(sampler)):
            raise InputError("sampler must be a function, and it replaces inference: leave inference at 0")
        self.sampler: Sampler | None = sampler
        self.cutoff: Cutoff | None = self._cutoff(depth, leaf, evaluator)

    @abstractmethod
    def _load_evaluator(self, evaluator: object) -> Agent | Evaluator:
        """The network or the function that a setting names."""

    @abstractmethod
    def _load(self, player: object) -> Agent:
        """The agent that a setting names."""

    def act(self, views: Rows) -> Array:
        equals = self.game.equals(views)
        actions = (equals >= 0).argmax(axis=1)
        undecided = np.flatnonzero(equals.max(axis=1) > actions)
        views = self._known(views)
        with self._naming_rollouts():
            for part in self._parts(undecided):
                actions[part] = self._decide(views.take(part), equals[part])
        return actions

    def values(self, env: Any) -> dict[int, tuple[float, float]]:
        """Each legal action's value and standard error, for the seat to act in an env."""
        found = self.evaluate(position_of(env, self.game))
        legal = np.flatnonzero(found.equals[0] >= 0)
        return {int(a): (float(found.values[0, a]), float(found.errors[0, a])) for a in legal}

    def evaluate(self, views: Rows) -> Valuation:
        """Value every legal action of the seat to act, from its view alone. There is no race: each gets all samples."""
        views = self._known(views)
        equals = self.game.equals(views)
        figures, choices = np.empty((3, *equals.shape)), np.empty(len(views), np.int64)
        with self._naming_rollouts():
            for part in self._parts(np.arange(len(views))):
                seen, tally = views.take(part), Tally(_distinct(equals[part]))
                self._sample(tally, seen, np.arange(len(part)), self.samples, self.seed)
                choices[part] = self._choice(tally, self._prior_actions(seen, equals[part]) if self.caution else None)
                figures[:, part] = *tally.values(), tally.gaps(choices[part])[1]
        values, errors, gap_errors = np.where(equals >= 0, np.take_along_axis(figures, equals[None], axis=2), np.nan)
        return Valuation(values, errors, gap_errors, equals, choices)

    def _cutoff(self, depth: int | None, leaf: str | None, evaluator: object) -> Cutoff | None:
        if depth is None and evaluator is None and leaf is None:
            return None
        judge = self.players[0] if evaluator is None else self._load_evaluator(evaluator)
        if isinstance(judge, Agent) and not judge.has_values:
            mend = "use a module that returns (logits, value), or give an evaluator"
            raise InputError(f"{judge.name} has no value head to finish a rollout with: {mend}")
        at_own_turn = LEAF.read(leaf or (judge.value_leaf if isinstance(judge, Agent) else "any")) == "own"
        return Cutoff(whole_number("depth", 0 if depth is None else depth, 0, MAX_DEPTH), at_own_turn, judge)

    def _known(self, views: Rows) -> Rows:
        views = self.game.view(views)
        if (views["phase"] == DONE).any():
            raise InputError("the hand is over, so there is nothing to choose")
        return views if self.heed_score else without_score(views)

    def _parts(self, places: Array) -> list[Array]:
        step = max(CHUNK // self.samples, 1)
        return [places[start : start + step] for start in range(0, len(places), step)]

    @contextmanager
    def _naming_rollouts(self) -> Iterator[None]:
        try:
            yield
        except AgentError as error:
            raise InputError(f"in a rollout of {self.name}: {error}") from error.__cause__

    def _decide(self, views: Rows, equals: Array) -> Array:
        prior = self._prior_actions(views, equals) if self.caution else None
        tally = Tally(_distinct(equals))
        drawn, choices = 0, tally.running.argmax(axis=1)
        while len(undecided := np.flatnonzero(tally.running.sum(axis=1) > 1)):
            heat = min(max(drawn, FIRST_HEAT), self.samples - drawn) if self.race else self.samples
            self._sample(tally, views, undecided, heat, self.seed ^ drawn << 32)
            drawn += heat
            choices[undecided] = self._choice(tally, prior)[undecided]
            if drawn == self.samples:
                break
            tally.drop_hopeless(choices, win_table(self.game).spread)
            if prior is not None:  # it stays in to the end, since an early lead over it is mostly luck
                tally.running[np.arange(len(prior)), prior] = True
        return choices

    def _prior_actions(self, views: Rows, equals: Array) -> Array:
        """The rollout player's own choice."""
        return equals[np.arange(len(views)), self.players[0].act(views)]

    def _choice(self, tally: Tally, prior: Array | None) -> Array:
        if prior is None:
            return np.nanargmax(tally.values()[0], axis=1)
        gains, errors = tally.gaps(prior)
        sure_gains = gains - self.caution * errors
        return np.where(np.nanmax(sure_gains, axis=1) > 0, np.nanargmax(sure_gains, axis=1), prior)

    def _sample(self, tally: Tally, views: Rows, decisions: Array, samples: int, seed: int) -> None:
        """Draw deals for these decisions, and play each of their candidates out in each."""
        stop_if_abandoned()
        worlds, weights = self._worlds(views.take(decisions), samples, seed)
        whose, actions = np.nonzero(tally.running[decisions])
        candidates, drawn = np.nonzero(weights[whose])
        rows = worlds.take(whose[candidates] * worlds.shape[1] + drawn)
        movers = rows["seat"].copy()
        self.game.step(rows, actions[candidates])
        results = np.zeros((len(whose), worlds.shape[1]))
        results[candidates, drawn] = roll_out(rows, movers, self.players, self.roles, self.cutoff)
        tally.add(decisions, weights, results)

    def _worlds(self, views: Rows, samples: int, seed: int) -> tuple[Rows, Array]:
        if self.sampler:
            return checked_samples(self.game, self.sampler, views, samples, seed)
        if not self.inference:
            return self.game.sample(views, samples, seed), np.ones((len(views), samples))
        pool = samples * self.inference
        worlds, weights = likely_worlds(views, self.players, self.roles, pool, samples, seed)
        kept = np.argsort(weights == 0, axis=1, kind="stable")[:, : (weights > 0).sum(axis=1).max()]
        kept += np.arange(len(views))[:, None] * pool
        return worlds.take(kept), weights.take(kept)


def _distinct(equals: Array) -> Array:
    """One legal action from each set of equals."""
    return equals == np.arange(equals.shape[1])
