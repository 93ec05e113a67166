"""Weighing sampled deals by how well they explain the bids and plays seen."""

from collections.abc import Sequence

import numpy as np

from offjack.agents.base import Agent
from offjack.envs.jit import kernel
from offjack.envs.rng import uniform
from offjack.envs.rows import NOBODY, Array, Rows, places_from

DOUBT = 0.08
"""The chance allowed that a seat acts at random instead of as its model would.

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
    turns, viewers, lucks = views["turn"].copy(), views["viewer"].copy(), np.ascontiguousarray(worlds["luck"])
    for turn in range(turns.max()):
        going, whose = _next_turn(worlds, weights, turns > turn, viewers, roles)
        for place, model in enumerate(models):
            if len(which := going[whose == place]):
                weights.reshape(-1)[which] *= _likelihood(model, flat, which, turn)
        _thin(weights, lucks, turns > turn, pool, turn)
        game.replay(flat, turn + 1, going)
    _thin(weights, lucks, np.ones(len(views), np.bool_), wanted, -1)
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
    """The chance of the action waiting at `turn`, or of one that comes to the same."""
    equals, taken = model.game.equals(model.game.view(worlds, which)), worlds["history"][which, turn]
    likelihood = _blind_chances(equals, taken)
    chose = np.flatnonzero(likelihood < 1)
    if len(chose):
        modelled = _chances(model.policy_in(worlds, which[chose]), equals.take(chose, axis=0), taken[chose])
        likelihood[chose] = (1 - DOUBT) * modelled + DOUBT * likelihood[chose]
    return likelihood


@kernel
def _blind_chances(equals: Array, taken: Array) -> Array:
    """The share of the legal actions that equal the one taken."""
    shares = np.empty(len(taken))
    for i in range(len(taken)):
        legal, alike, kind = 0, 0, equals[i, taken[i]]
        for action in range(equals.shape[1]):
            alike += equals[i, action] == kind
            legal += equals[i, action] >= 0
        shares[i] = alike / legal
    return shares


@kernel
def _chances(policy: Array, equals: Array, taken: Array) -> Array:
    chances = np.zeros(len(taken))
    for i in range(len(taken)):
        kind = equals[i, taken[i]]
        for action in range(kind, equals.shape[1]):
            if equals[i, action] == kind:
                chances[i] += policy[i, action]
    return chances


@kernel
def _thin(weights: Array, lucks: Array, active: Array, slots: int, turn: int) -> None:
    """Russian roulette: a deal with less than one slot's worth of weight is raised to that, or dropped.

    The weighted mean stays as it was, and no more work goes into deals that hardly count. The points of
    the roulette are evenly spaced, so some deal always survives.
    """
    for i in np.flatnonzero(active):
        slot = weights[i].sum() / slots
        carried = uniform(lucks[i, 0], -2 - turn) * slot
        for j in range(weights.shape[1]):
            if 0 < weights[i, j] < slot:
                carried += weights[i, j]
                weights[i, j] = slot if carried >= slot else 0.0
                carried -= weights[i, j]
