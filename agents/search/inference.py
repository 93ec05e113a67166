"""Weighing sampled deals by how well they explain the bids and plays seen."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from offjack.agents.base import Agent
from offjack.envs.engine import Engine
from offjack.envs.kernels import kernels_of
from offjack.envs.rng import uniform
from offjack.envs.rows import NOBODY, Array, Rows, places_from
from offjack.runtime.native.bits import count, lowest
from offjack.runtime.native.jit import kernel
from offjack.runtime.native.memory import copy_of

NOISE_RATE = 0.08
"""The probability allowed that a seat acts at random instead of as its model would.

It bounds what one surprise can cost a deal, so that an opponent who plays otherwise misleads the search
only so far. If no deal explains an action, all pay alike and nothing changes.
"""


def likely_worlds(
    views: Rows, models: Sequence[Agent], roles: Array, pool: int, wanted: int, seed: int
) -> tuple[Rows, Array]:
    """Draw `pool` deals for each view, and keep about `wanted` of them, in step with their likelihood.

    `models[roles[n]]` stands for the seat `n` places left of the viewer. Returns the deals, played up to
    their views, and their weights, both [views, pool]. A dropped deal has weight 0 and must not be used.
    """
    game = models[0].game
    worlds = game.imagine(views, pool, seed)
    flat, weights = worlds.reshape(-1), np.ones(worlds.shape)
    turns, viewers, rng_keys = views["turn"].copy(), views["viewer"].copy(), np.ascontiguousarray(worlds["rng_key"])
    for turn in range(turns.max()):
        going, whose = _next_turn(worlds, weights, turns > turn, viewers, roles)
        for place, model in enumerate(models):
            if len(which := going[whose == place]):
                weights.reshape(-1)[which] *= _likelihood(model, flat, which, turn)
        _thin(weights, rng_keys, turns > turn, pool, turn)
        game.replay(flat, turn + 1, going)
    _thin(weights, rng_keys, np.ones(len(views), np.bool_), wanted, -1)
    return worlds, weights


@kernel
def _next_turn(worlds: Rows, weights: Array, active: Array, viewers: Array, roles: Array) -> tuple[Array, Array]:
    """The places of the deals still in use, and in each the model for the seat to act, or NOBODY for the viewer."""
    going, whose, found = np.empty(weights.size, np.int64), np.empty(weights.size, np.int8), 0
    for i in np.flatnonzero(active):
        for j in np.flatnonzero(weights[i]):
            places = places_from(viewers[i], worlds[i, j].seat)
            going[found], whose[found] = i * weights.shape[1] + j, roles[places] if places else NOBODY
            found += 1
    return going[:found], whose[:found]


def _likelihood(model: Agent, worlds: Rows, which: Array, turn: int) -> Array:
    """The probability of the action waiting at `turn`, or of one that comes to the same."""
    alike, likelihood = _compile_alike(model.game.engine)(worlds, which, turn)
    chose = np.flatnonzero(likelihood < 1)
    if len(chose):
        modelled = _total_probs(model.policy_in(worlds, which[chose]), alike[chose])
        likelihood[chose] = (1 - NOISE_RATE) * modelled + NOISE_RATE * likelihood[chose]
    return likelihood


@cache
def _compile_alike(engine: Engine) -> Callable[[Rows, Array, int], tuple[Array, Array]]:
    legal, lowest_equal, conceal = engine.legal, engine.lowest_equal, kernels_of(engine).conceal

    def alike(worlds: Rows, which: Array, turn: int) -> tuple[Array, Array]:
        """The set of actions that equal the one taken, as its seat saw it; and their share of the legal ones."""
        sets, shares = np.zeros(len(which), np.int64), np.empty(len(which))
        for i, place in enumerate(which):
            seen = copy_of(worlds[place])
            conceal(seen, NOBODY)
            kind, actions = lowest_equal(seen, worlds[place].history[turn]), legal(seen)
            while actions:
                sets[i] |= (lowest_equal(seen, lowest(actions)) == kind) << lowest(actions)
                actions &= actions - 1
            shares[i] = count(sets[i]) / count(legal(seen))
        return sets, shares

    return kernel(alike)


@kernel
def _total_probs(policy: Array, sets: Array) -> Array:
    """The probability of each set of actions."""
    probs = np.zeros(len(sets))
    for i, actions in enumerate(sets):
        while actions:
            probs[i] += policy[i, lowest(actions)]
            actions &= actions - 1
    return probs


@kernel
def _thin(weights: Array, rng_keys: Array, active: Array, slots: int, turn: int) -> None:
    """Russian roulette: a deal with less than one slot's worth of weight is raised to that, or dropped.

    The weighted mean stays as it was, and no more work goes into deals that hardly count. The points of
    the roulette are evenly spaced, so some deal always survives.
    """
    for i in np.flatnonzero(active):
        slot = weights[i].sum() / slots
        carried = uniform(rng_keys[i, 0], -2 - turn) * slot
        for j in range(weights.shape[1]):
            if 0 < weights[i, j] < slot:
                carried += weights[i, j]
                weights[i, j] = slot if carried >= slot else 0.0
                carried -= weights[i, j]
