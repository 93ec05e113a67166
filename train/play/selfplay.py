"""Playing training hands, and keeping every real decision that was made in them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.choices import draw_actions
from offjack.agents.winning import win_table, worth
from offjack.envs.rows import Array, Rows, join, team_sign
from offjack.train.lineup import Seating

_TEACHER_SLIPS = 0.05  # so that the pupil also sees how to carry on after a mistake


class Decisions(NamedTuple):
    """One entry a decision, with each hand's decisions together and in order."""

    rows: Rows
    """The whole position."""
    actions: Array
    """The action taken; under a teacher, the one that it advised."""
    probs: Array
    """The probability that the action had."""
    last: Array
    """Whether this was the hand's last decision."""
    rewards: Array
    """The hand's worth to the team that decided, in standard deviations."""


def learners_turns(seating: Seating, rows: Rows) -> Iterator[Array]:
    """The places where the learner has a choice, round after round. The caller takes the actions."""
    while True:
        seating.let_others_move(rows)
        waiting = seating.network.game.skip_forced(rows)
        if not len(waiting):
            return
        yield waiting


def play_hands(seating: Seating, teacher: Agent | None, rows: Rows) -> Decisions:
    """Play out fresh deals, drawing from the network's policy or following a teacher. Forced moves are skipped."""
    network, game, log = seating.network, seating.network.game, []
    for waiting in learners_turns(seating, rows):
        before = rows.take(waiting)
        if teacher:
            advice, legal = teacher.act_in(rows, waiting), game.legal(before)
            policy = (_TEACHER_SLIPS * legal / legal.sum(axis=1, keepdims=True)).astype(np.float32)
            policy[np.arange(len(advice)), advice] += 1 - _TEACHER_SLIPS
        else:
            policy = network.policy(before)
        actions = draw_actions(policy, before, 0)
        game.step(rows, actions, waiting)
        log.append((waiting, before, advice if teacher else actions, policy[np.arange(len(actions)), actions]))

    hands, positions, actions, probs = map(join, zip(*log, strict=True))
    order = np.argsort(hands, kind="stable")
    hands, positions = hands[order], positions.take(order)
    rewards = worth(game, rows)[hands] * team_sign(positions["seat"]) / win_table(game).spread
    return Decisions(positions, actions[order], probs[order], np.diff(hands, append=-1) != 0, rewards)
