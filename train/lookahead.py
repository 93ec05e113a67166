"""Advantages with no critic: play the same deal on after each likely action, and see what it would have won.

This is the search, with the true deal as its one sample. Most other actions end in the very same result, so
the noise is a small part of that of a sampled action's advantage, and no exploration is needed.
"""

import numpy as np

from offjack.agents.base import Agent, take_turns
from offjack.agents.chances import chances_for, worth
from offjack.agents.choices import draw_actions
from offjack.envs.rows import Array, Rows, join
from offjack.eval.contracts import branch
from offjack.eval.duplicate import SEATINGS
from offjack.train.selfplay import learners_turns

SURE = 0.05  # an action with this chance is always tried; a rarer one now and then, and weighted up to match
WANDERING, MAX_WANDER = 0.25, 12  # this share of hands begins with up to so many sampled moves, for variety


def look_ahead(network: Agent, opponent: Agent | None, rows: Rows, luck: np.random.Generator) -> tuple[Rows, Array]:
    """Play fresh deals with the network's favourite actions.

    Returns the positions in which it chose, and each action's gain there over the favourite.
    """
    game, log = network.game, []
    settles_at = luck.integers(1, MAX_WANDER, len(rows)) * (luck.random(len(rows)) < WANDERING)
    for waiting in learners_turns(game, opponent, rows):
        before = rows.take(waiting)
        policy = network.policy(before)
        settled = before["turn"] >= settles_at[waiting]
        game.step(rows, np.where(settled, policy.argmax(axis=1), draw_actions(policy, before)), waiting)
        log.append((waiting[settled], before.take(np.flatnonzero(settled)), policy[settled]))
    hands, positions, policy = map(join, zip(*log, strict=True))

    equals, odds = game.equals(game.view(positions)), np.minimum(policy / SURE, 1)
    differs = equals != np.take_along_axis(equals, policy.argmax(axis=1, keepdims=True), axis=1)
    others, parents, actions = branch(game, positions, differs & (luck.random(odds.shape, np.float32) < odds))
    take_turns(others, [network, opponent], SEATINGS[0]) if opponent else network.play(others)

    gains, sign = np.zeros_like(policy), 1 - 2 * (positions["seat"][parents] & 1)
    gains[parents, actions] = sign * (worth(game, others) - worth(game, rows)[hands[parents]]) / odds[parents, actions]
    return positions, gains / np.float32(chances_for(game).spread)
