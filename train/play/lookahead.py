"""Advantages with no critic: play the same deal on after each likely action, and see what it would have won.

This is the search, with the true deal as its one sample. Most other actions end in the very same result, so
the noise is a small part of that of a sampled action's advantage, and no exploration is needed.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from offjack.agents.choices import draw_actions
from offjack.agents.networks.modules import ROUND
from offjack.agents.networks.scorer import Scorer
from offjack.agents.pooling import pooling_of
from offjack.agents.winning import stakes, win_table, worth
from offjack.envs.rng import uniform
from offjack.envs.rows import AUCTION, Array, Rows, join, team_sign
from offjack.runtime.native.jit import kernel
from offjack.train.deals import training_deals
from offjack.train.learner import Step
from offjack.train.lineup import Lineup, Seating
from offjack.train.play.learner import ActorCritic, expected
from offjack.train.play.selfplay import learners_turns
from offjack.train.settings import PlaySettings

SURE = 0.1  # an action with this probability is always tried; a rarer one now and then, and weighted up to match
WANDERING, MAX_WANDER = 0.15, 12  # this share of hands begins with up to so many sampled moves, for variety
RARE_LOGIT, RARE_SLOPE = -5.0, 12.0  # a rare bid's log-probability is drawn to RARE_LOGIT + RARE_SLOPE * its gain
NEEDLESS = 0.05  # what a needless risk is taken to cost


class Lessons(NamedTuple):
    """The learner's choices. Results are to the mover's team, in units of the hand's `stakes`."""

    rows: Rows
    gains: Array
    """What each action won beyond the favourite."""
    leaders: Array
    """The leader of each action's pool of equals."""
    needless: Array
    returns: Array
    """What the favourite won."""
    rare: Array
    """The bids that were tried more often than their probability deserves."""
    weights: Array
    """How many choices each stands for."""


def steps(learner: ActorCritic, number: int) -> Iterator[Step]:
    """The policy gradient over all actions at once."""
    work = partial(_shard, learner.lineup(number), learner.settings)
    rows, *columns, weights = map(join, zip(*learner.pool.map(work, learner.shards(number)), strict=True))
    decisions = round(weights.sum())
    units = (win_table(learner.game).spread / stakes(learner.game, rows)).astype(np.float32)
    columns = [np.arange(len(rows)), *columns, units, weights / weights.mean()]
    for places, gains, leaders, needless, returns, rare, unit, weight in learner.minibatches(
        number, *columns, multiple=ROUND, standing_for=decisions
    ):
        log_probs, values = learner.act(*learner.model.inputs(rows, places.cpu().numpy(), learner.device))
        probs, leaders = log_probs.softmax(1), leaders.long()
        pooled = torch.zeros_like(probs).scatter_add_(1, leaders, probs.detach()).gather(1, leaders)
        gain = expected(probs, gains - NEEDLESS * needless, weight)
        entropy = expected(probs, -pooled.clamp_(min=1e-30).log_(), weight)
        # A policy gradient vanishes with an action's probability, so a bid that once looked bad would never return.
        pull = (gains - (log_probs.detach() - RARE_LOGIT) / RARE_SLOPE) * rare * learner.settings.exploration
        step = learner.with_entropy(number, gain + expected(pull, log_probs - log_probs.detach(), weight), entropy)
        yield learner.with_value(step, None if values is None else values * unit, returns, weight)


def _shard(lineup: Lineup, settings: PlaySettings, numbers: range) -> Lessons:
    rng = np.random.default_rng([settings.seed, numbers.start, 2])
    deals = training_deals(lineup.network.game, settings, numbers)
    return look_ahead(lineup.seat(settings.seed, numbers), deals, rng, settings.exploration, settings.idle_share)


def look_ahead(
    seating: Seating, rows: Rows, rng: np.random.Generator, exploration: float = 0.0, idle_share: float = 1.0
) -> Lessons:
    """Play fresh deals with the network's favourite actions, and then try the others.

    Nine positions in ten are idle: they have no gain to learn from. `idle_share` of those are kept.
    """
    network, game, log = seating.network, seating.network.game, []
    settles_at = rng.integers(1, MAX_WANDER, len(rows)) * (rng.random(len(rows)) < WANDERING)
    for waiting in learners_turns(seating, rows):
        before = rows.take(waiting)
        probs, *pools = _pools(network, before)
        favourites, wandering = probs.argmax(axis=1), np.flatnonzero(before["turn"] < settles_at[waiting])
        actions = favourites.copy()
        actions[wandering] = draw_actions(probs[wandering], before.take(wandering), 0)
        game.step(rows, actions, waiting)
        log.append((waiting, before, favourites, probs, *pools))
    hands, positions, favourites, probs, leaders, needless = map(join, zip(*log, strict=True))
    counted = positions["turn"] >= settles_at[hands]

    bids, rare = np.flatnonzero(positions["phase"] == AUCTION), np.zeros_like(needless)
    rare[bids] = game.legal(positions.take(bids)) & ~needless[bids] & (probs[bids] < exploration)
    parents, actions, odds = _draw_trials(probs, rare, exploration, favourites, counted, int(rng.integers(2**62)))
    others = positions.take(parents)
    game.step(others, actions)
    seating.finish(others, hands[parents])

    scale = team_sign(positions["seat"]) / stakes(game, rows)[hands]
    returns = worth(game, rows)[hands] * scale
    won = (worth(game, others) * scale[parents] - returns[parents]) / odds
    shares = np.where(np.bincount(parents, won != 0, len(hands)), 1, idle_share).astype(np.float32)
    kept = np.flatnonzero(counted & (rng.random(len(hands)) < shares))
    positions, leaders, needless, rare = (column.take(kept, axis=0) for column in (positions, leaders, needless, rare))
    gains, telling = np.zeros(rare.shape, np.float32), np.flatnonzero(won)
    gains[np.searchsorted(kept, parents[telling]), actions[telling]] = won[telling]
    gains = np.take_along_axis(gains, leaders, axis=1)
    return Lessons(positions, gains, leaders, needless, returns[kept].astype(np.float32), rare, 1 / shares[kept])


@kernel
def _draw_trials(
    probs: Array, rare: Array, exploration: float, favourites: Array, counted: Array, key: int
) -> tuple[Array, Array, Array]:
    """The position and the action of each trial, and the chance that it had of being drawn."""
    trials, odds, found = np.empty(probs.size, np.int64), np.empty(probs.size), 0
    for i in np.flatnonzero(counted):
        for action in range(probs.shape[1]):
            prob = exploration if rare[i, action] else probs[i, action]
            if prob > 0 and action != favourites[i]:
                trials[found], odds[found] = i * probs.shape[1] + action, min(prob / SURE, 1)
                found += uniform(key, trials[found]) < odds[found]
    return trials[:found] // probs.shape[1], trials[:found] % probs.shape[1], odds[:found]


def _pools(network: Scorer, rows: Rows) -> tuple[Array, Array, Array]:
    logits, masks = network.logits(rows), network.game.legal(rows).view(np.int8)
    return pooling_of(network.game.engine).pools(rows, np.arange(len(rows)), logits, masks)
