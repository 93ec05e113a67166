"""Weighing sampled deals, and the types of player in them, by how well they explain the bids and plays seen."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from offjack.agents.search.opponents import OpponentModel
from offjack.envs.engine import Engine
from offjack.envs.kernels import kernels_of
from offjack.envs.rng import uniform
from offjack.envs.rows import NOBODY, Array, Rows, places_from
from offjack.runtime.native.bits import count, has, lowest
from offjack.runtime.native.jit import kernel
from offjack.runtime.native.memory import copy_of

_LINEUP = -100  # a counter of a deal's RNG key


class Worlds(NamedTuple):
    """Each is [views, samples]. A deal of weight 0 was dropped, and must not be used."""

    positions: Rows
    weights: Array
    lineups: Array
    """The opponent model's lineup that each is to be played out with."""


class Choices(NamedTuple):
    """The deals in which another seat has a real choice at some turn."""

    which: Array
    places: Array
    """How many places left of the viewer that seat is."""
    legal: Array
    alike: Array
    """The set of actions that equal the one taken, as that seat saw it."""
    shares: Array
    """Their share of the legal ones."""


def unweighed_worlds(positions: Rows, weights: Array, model: OpponentModel) -> Worlds:
    """These deals, with lineups drawn from the prior."""
    posteriors = np.tile(model.prior.astype(np.float32), (positions.size, 1))
    return Worlds(positions, weights, _draw_lineups(posteriors, positions.reshape(-1)).reshape(positions.shape))


def likely_worlds(views: Rows, model: OpponentModel, pool: int, wanted: int, seed: int) -> Worlds:
    """Draw `pool` deals for each view, play them up to it, and keep about `wanted`, in step with their likelihood.

    Each deal carries a posterior over the lineups, so the types cost no samples (Rao-Blackwellization).
    """
    game = model.players[0].game
    worlds = game.imagine(views, pool, seed)
    flat, weights = worlds.reshape(-1), np.ones(worlds.shape)
    posteriors = np.tile(model.prior.astype(np.float32), (len(flat), 1))
    turns, viewers, rng_keys = views["turn"].copy(), views["viewer"].copy(), np.ascontiguousarray(worlds["rng_key"])
    for turn in range(turns.max()):
        going, *columns = _compile_next_turn(game.engine)(worlds, weights, turns > turn, viewers, turn)
        choices = Choices(*columns)
        likelihoods = _likelihoods(model, flat, choices)
        _update(weights.reshape(-1), posteriors, choices.which, choices.places, likelihoods, model.lineups)
        _thin(weights, rng_keys, turns > turn, pool, turn)
        game.replay(flat, turn + 1, going)
    _thin(weights, rng_keys, np.ones(len(views), np.bool_), wanted, -1)
    kept = np.argsort(weights == 0, axis=1, kind="stable")[:, : (weights > 0).sum(axis=1).max()]
    kept += np.arange(len(views))[:, None] * pool
    positions = worlds.take(kept)
    lineups = _draw_lineups(posteriors[kept.reshape(-1)], positions.reshape(-1))
    return Worlds(positions, weights.take(kept), lineups.reshape(kept.shape))


@cache
def _compile_next_turn(engine: Engine) -> Callable[[Rows, Array, Array, Array, int], tuple[Array, ...]]:
    legal, lowest_equal, conceal = engine.legal, engine.lowest_equal, kernels_of(engine).conceal

    def next_turn(worlds: Rows, weights: Array, active: Array, viewers: Array, turn: int) -> tuple[Array, ...]:
        """The deals still in use, and then the columns of their `Choices`."""
        going, which, places, options, alike = np.empty((5, weights.size), np.int64)
        shares, used, found = np.empty(weights.size), 0, 0
        for i in np.flatnonzero(active):
            for j in np.flatnonzero(weights[i]):
                going[used] = which[found] = i * weights.shape[1] + j
                places[found], options[found] = places_from(viewers[i], worlds[i, j].seat), legal(worlds[i, j])
                used += 1
                if places[found] and count(options[found]) > 1:
                    seen = copy_of(worlds[i, j])
                    conceal(seen, NOBODY)
                    taken, actions, same = lowest_equal(seen, worlds[i, j].history[turn]), options[found], 0
                    while actions:
                        same |= (lowest_equal(seen, lowest(actions)) == taken) << lowest(actions)
                        actions &= actions - 1
                    alike[found], shares[found] = same, count(same) / count(options[found])
                    found += same != options[found]
        return going[:used], which[:found], places[:found], options[:found], alike[:found], shares[:found]

    return kernel(next_turn)


def _likelihoods(model: OpponentModel, worlds: Rows, choices: Choices) -> Array:
    """[deals, types]: the probability of the action taken, or of one that comes to the same."""
    which, places, legal, alike, shares = choices
    probs, network = np.zeros((len(which), len(model.types))), model.likelihood_network
    covered = network.types if network else 0
    if network:
        asked = np.flatnonzero(~np.isin(places, list(model.known))) if model.known else slice(None)
        probs[asked, :covered] = network.total_probs(worlds, which[asked], legal[asked], alike[asked])
    for player in dict.fromkeys(each.player for each in model.types[covered:]):
        columns = [column for column in range(covered, len(model.types)) if model.types[column].player is player]
        may_sit_at = np.isin(model.lineups, columns).sum(axis=0) > 0
        if len(asked := np.flatnonzero(may_sit_at[places])):
            policy = player.policy_in(worlds, which[asked])
            for column in columns:
                probs[asked, column] = _total_probs(policy, alike[asked], 1 / model.types[column].temperature)
    _add_noise(probs, shares, np.array([each.noise for each in model.types]))
    return probs


@kernel
def _add_noise(probs: Array, shares: Array, rates: Array) -> None:
    for i in range(len(probs)):
        for column, rate in enumerate(rates):
            probs[i, column] = (1 - rate) * probs[i, column] + rate * shares[i]


@kernel
def _update(weights: Array, posteriors: Array, which: Array, places: Array, likelihoods: Array, lineups: Array) -> None:
    """Bayes' rule, for one move."""
    for i, deal in enumerate(which):
        total = 0.0
        for lineup in range(len(lineups)):
            total += posteriors[deal, lineup] * likelihoods[i, lineups[lineup, places[i]]]
        scale = 1 / total
        for lineup in range(len(lineups)):
            posteriors[deal, lineup] *= likelihoods[i, lineups[lineup, places[i]]] * scale
        weights[deal] *= total


@kernel
def _draw_lineups(posteriors: Array, worlds: Rows) -> Array:
    lineups = np.zeros(len(worlds), np.int64)
    for i in range(len(worlds)):
        left = uniform(worlds[i].rng_key, _LINEUP)
        for lineup in range(posteriors.shape[1] - 1):
            left -= posteriors[i, lineup]
            lineups[i] += left >= 0
    return lineups


@kernel
def _total_probs(policy: Array, sets: Array, power: float) -> Array:
    """The probability of each set of actions, once the policy is raised to a power and made to add up to 1 again."""
    probs, exponent = np.zeros(len(sets)), np.float32(power)
    for i, actions in enumerate(sets):
        if power == 1:
            while actions:
                probs[i] += policy[i, lowest(actions)]
                actions &= actions - 1
        else:
            total = 0.0
            for action in range(policy.shape[1]):
                if policy[i, action] > 0:
                    prob = policy[i, action] ** exponent
                    probs[i], total = probs[i] + has(actions, action) * prob, total + prob
            probs[i] /= total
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
