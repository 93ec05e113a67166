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
from offjack.envs.rows import AUCTION, Array, Rows, join, team_sign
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


def _shard(lineup: Lineup, settings: PlaySettings, numbers: range) -> tuple[Array, ...]:
    """Nine positions in ten are idle: they have no gain to learn from. A few are kept, and weighted up to match."""
    rng = np.random.default_rng([settings.seed, numbers.start, 2])
    deals = training_deals(lineup.network.game, settings, numbers)
    lessons = look_ahead(lineup.seat(settings.seed, numbers), deals, rng, settings.exploration)
    odds = np.where(lessons.gains.any(axis=1), 1, settings.idle_share).astype(np.float32)
    kept = np.flatnonzero(rng.random(len(odds)) < odds)
    return *(column.take(kept, axis=0) for column in lessons), 1 / odds[kept]


def look_ahead(seating: Seating, rows: Rows, rng: np.random.Generator, exploration: float = 0.0) -> Lessons:
    """Play fresh deals with the network's favourite actions, and then try the others."""
    network, game, log = seating.network, seating.network.game, []
    settles_at = rng.integers(1, MAX_WANDER, len(rows)) * (rng.random(len(rows)) < WANDERING)
    for waiting in learners_turns(seating, rows):
        before = rows.take(waiting)
        probs, *pools = _pools(network, before)
        settled, favourites = np.flatnonzero(before["turn"] >= settles_at[waiting]), probs.argmax(axis=1)
        actions = draw_actions(probs, before, 0)
        actions[settled] = favourites[settled]
        game.step(rows, actions, waiting)
        log.append([column.take(settled, axis=0) for column in (waiting, before, favourites, probs, *pools)])
    hands, positions, favourites, probs, leaders, needless = map(join, zip(*log, strict=True))

    rare = (positions["phase"] == AUCTION)[:, None] & game.legal(positions) & ~needless & (probs < exploration)
    probs[rare] = exploration
    probs[np.arange(len(probs)), favourites] = 0
    parents, actions = np.nonzero(probs)
    odds = np.minimum(probs[parents, actions] / SURE, 1)
    tried = rng.random(len(odds)) < odds
    parents, actions, others = parents[tried], actions[tried], positions.take(parents[tried])
    game.step(others, actions)
    seating.finish(others, hands[parents])

    scale = team_sign(positions["seat"]) / stakes(game, rows)[hands]
    gains, returns = np.zeros_like(probs), worth(game, rows)[hands] * scale
    gains[parents, actions] = (worth(game, others) * scale[parents] - returns[parents]) / odds[tried]
    gains = np.take_along_axis(gains, leaders, axis=1)
    return Lessons(positions, gains, leaders, needless, returns.astype(np.float32), rare)


def _pools(network: Scorer, rows: Rows) -> tuple[Array, Array, Array]:
    logits, masks = network.logits(rows), network.game.legal(rows).view(np.int8)
    return pooling_of(network.game.engine).pools(rows, np.arange(len(rows)), logits, masks)
