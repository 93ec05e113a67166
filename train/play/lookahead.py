"""Advantages with no critic: play the same deal on after each likely action, and see what it would have won.

This is the search, with the true deal as its one sample. Most other actions end in the very same result, so
the noise is a small part of that of a sampled action's advantage, and no exploration is needed.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from offjack.agents.choices import draw_actions
from offjack.agents.networks.modules import ROUND
from offjack.agents.winning import win_table, worth
from offjack.envs.rows import Array, Rows, join, team_sign
from offjack.eval.contracts import branch
from offjack.train.deals import training_deals
from offjack.train.learner import Step
from offjack.train.lineup import Lineup, Seating
from offjack.train.play.learner import ActorCritic, expected
from offjack.train.play.selfplay import learners_turns
from offjack.train.settings import PlaySettings

SURE = 0.05  # an action with this probability is always tried; a rarer one now and then, and weighted up to match
WANDERING, MAX_WANDER = 0.25, 12  # this share of hands begins with up to so many sampled moves, for variety


def steps(learner: ActorCritic, number: int) -> Iterator[Step]:
    """The policy gradient over all actions at once."""
    work = partial(_shard, learner.lineup(number), learner.settings)
    rows, gains, returns, weights = map(join, zip(*learner.pool.map(work, learner.shards(number)), strict=True))
    columns = np.arange(len(rows)), gains, returns, weights / weights.mean()
    for places, gain, result, weight in learner.minibatches(
        number, *columns, multiple=ROUND, standing_for=round(weights.sum())
    ):
        log_probs, values = learner.act(*learner.model.inputs(rows, places.cpu().numpy(), learner.device))
        step = learner.with_entropy(number, expected(log_probs, gain, weight), log_probs, weight)
        yield learner.with_value(step, values, result, weight)


def _shard(lineup: Lineup, settings: PlaySettings, numbers: range) -> tuple[Rows, Array, Array, Array]:
    """Nine positions in ten are idle: they have no gain to learn from. A few are kept, and weighted up to match."""
    rng, deals = (
        np.random.default_rng([settings.seed, numbers.start, 2]),
        training_deals(lineup.network.game, settings, numbers),
    )
    rows, gains, returns = look_ahead(lineup.seat(settings.seed, numbers), deals, rng)
    odds = np.where(gains.any(axis=1), 1, settings.idle_share).astype(np.float32)
    kept = np.flatnonzero(rng.random(len(rows)) < odds)
    return rows.take(kept), gains[kept], returns[kept], 1 / odds[kept]


def look_ahead(seating: Seating, rows: Rows, rng: np.random.Generator) -> tuple[Rows, Array, Array]:
    """Play fresh deals with the network's favourite actions.

    Returns the positions in which it chose, each action's gain there over the favourite, and what the favourite won.
    Both are to the mover's team, in standard deviations of a hand's reward.
    """
    network, game, log = seating.network, seating.network.game, []
    settles_at = rng.integers(1, MAX_WANDER, len(rows)) * (rng.random(len(rows)) < WANDERING)
    for waiting in learners_turns(seating, rows):
        before = rows.take(waiting)
        policy = network.policy(before)
        settled = before["turn"] >= settles_at[waiting]
        game.step(rows, np.where(settled, policy.argmax(axis=1), draw_actions(policy, before, 0)), waiting)
        log.append((waiting[settled], before.take(np.flatnonzero(settled)), policy[settled]))
    hands, positions, policy = map(join, zip(*log, strict=True))

    equals, odds = game.equals(game.view(positions)), np.minimum(policy / SURE, 1)
    differs = equals != np.take_along_axis(equals, policy.argmax(axis=1, keepdims=True), axis=1)
    others, parents, actions = branch(game, positions, differs & (rng.random(odds.shape, np.float32) < odds))
    seating.play(others, hands[parents])

    scale = team_sign(positions["seat"]) / win_table(game).spread
    gains, returns = np.zeros_like(policy), worth(game, rows)[hands] * scale
    gains[parents, actions] = (worth(game, others) * scale[parents] - returns[parents]) / odds[parents, actions]
    return positions, gains, returns.astype(np.float32)
