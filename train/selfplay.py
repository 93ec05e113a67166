"""Playing training hands, and keeping every real decision that was made in them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from offjack.agents.base import Agent, take_turns
from offjack.agents.chances import chances_for, worth
from offjack.agents.choices import draw_actions
from offjack.envs.bits import has
from offjack.envs.game import Game
from offjack.envs.jit import kernel
from offjack.envs.rows import SEATS, Array, Rows, join, left_of

_LEARNERS_SEATS = np.array([1, 0, 1, 0], np.int8)  # only the opponent, agent 0, is seated
_TEACHER_SLIPS = 0.05  # so that the pupil also sees how to carry on after a mistake


class Decisions(NamedTuple):
    """One entry a decision, with each hand's decisions together and in order."""

    rows: Rows
    """The whole position."""
    actions: Array
    """The action taken; under a teacher, the one that it advised."""
    chances: Array
    """The chance that the action had."""
    last: Array
    """Whether this was the hand's last decision."""
    rewards: Array
    """The hand's worth to the team that decided, in standard deviations."""


def learners_turns(game: Game, opponent: Agent | None, rows: Rows) -> Iterator[Array]:
    """The places where the learner has a choice, round after round. The caller takes the actions."""
    while True:
        if opponent:
            take_turns(rows, [opponent], _LEARNERS_SEATS)
        waiting = game.skip_forced(rows)
        if not len(waiting):
            return
        yield waiting


def play_hands(network: Agent, teacher: Agent | None, opponent: Agent | None, rows: Rows) -> Decisions:
    """Play out fresh deals, drawing from the network's policy or following a teacher. Forced moves are skipped."""
    game, log = network.game, []
    for waiting in learners_turns(game, opponent, rows):
        before = rows.take(waiting)
        if teacher:
            advice, legal = teacher.act_in(rows, waiting), game.legal(before)
            policy = (_TEACHER_SLIPS * legal / legal.sum(axis=1, keepdims=True)).astype(np.float32)
            policy[np.arange(len(advice)), advice] += 1 - _TEACHER_SLIPS
        else:
            policy = network.policy(before)
        actions = draw_actions(policy, before)
        game.step(rows, actions, waiting)
        log.append((waiting, before, advice if teacher else actions, policy[np.arange(len(actions)), actions]))

    hands, positions, actions, chances = map(join, zip(*log, strict=True))
    order = np.argsort(hands, kind="stable")
    hands, positions = hands[order], positions.take(order)
    rewards = worth(game, rows)[hands] * (1 - 2 * (positions["seat"] & 1)) / chances_for(game).spread
    return Decisions(positions, actions[order], chances[order], np.diff(hands, append=-1) != 0, rewards)


def hidden_hands(game: Game, rows: Rows) -> Array:
    """What the critic is told beyond the observation: the other three hands, clockwise."""
    hands = np.empty((len(rows), SEATS - 1, game.engine.card_actions), np.float32)
    _mark_hands(rows, hands)
    return hands.reshape(len(rows), -1)


@kernel
def _mark_hands(rows: Rows, hands: Array) -> None:
    for i, row in enumerate(rows):
        for other in range(SEATS - 1):
            hand = row.hands[left_of(row.seat, other + 1)]
            for card in range(hands.shape[2]):
                hands[i, other, card] = has(hand, card)


@kernel
def advantages(values: Array, teams: Array, last: Array, rewards: Array, gae_lambda: float) -> Array:
    """Generalised advantage estimates along each hand. Values change sign where the turn changes teams."""
    estimates = np.empty(len(values), np.float32)
    for i in range(len(values) - 1, -1, -1):
        if last[i]:
            estimates[i] = rewards[i] - values[i]
        else:
            sign = 1 if teams[i + 1] == teams[i] else -1
            estimates[i] = sign * (values[i + 1] + gae_lambda * estimates[i + 1]) - values[i]
    return estimates
