"""The sampling bot's figures for a decision, by the names of the moves."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from offjack.agents.registry import SEARCHES, Search, load
from offjack.agents.search.bot import MAX_SAMPLES
from offjack.envs.game import Game
from offjack.envs.rng import MAX_SEED
from offjack.envs.rows import Rows
from offjack.runtime.errors import InputError, whole_number

Z95 = 1.96
MIN_SAMPLES = 16  # with fewer, the margins themselves are mostly noise


@dataclass(frozen=True)
class Choice:
    """One option, in points to the mover's team. Margins are half a 95% interval."""

    moves: tuple[str, ...]
    """Several, if they come to the same."""
    value: float
    margin: float
    loss: float
    """How far it falls short of the best option."""
    loss_margin: float


def make_judge(game: Game, bot: object, samples: int, seed: int) -> Search:
    """A search that ranks by the figures alone. An agent that does not search plays the rollouts of one."""
    agent = load(game, bot)
    if not isinstance(agent, Search):
        agent = Search(game, agent, inference=SEARCHES["best"]["inference"], name=agent.name)
    if any(player.open_hand for player in agent.players):
        raise InputError(f"{agent.name} sees all the cards, so it cannot judge what a player knew: use another bot")
    judge = copy(agent)
    judge.samples = whole_number("samples", samples, MIN_SAMPLES, MAX_SAMPLES)
    judge.seed, judge.caution = whole_number("seed", seed, 0, MAX_SEED), 0.0
    return judge


def weigh(judge: Search, views: Rows) -> list[list[Choice]]:
    """Each view's options, the best first."""
    found, decisions = judge.evaluate(views), []
    for view, values, errors, gap_errors, equals in zip(
        views, found.values, found.errors, found.gap_errors, found.equals, strict=True
    ):
        names, choices = judge.game.engine.action_names(view), []
        for action in sorted(np.unique(equals[equals >= 0]), key=lambda action: -values[action]):
            moves = tuple(names[equal] for equal in np.flatnonzero(equals == action))
            figures = values[action], Z95 * errors[action], np.nanmax(values) - values[action], Z95 * gap_errors[action]
            choices.append(Choice(moves, *(round(float(figure), 3) + 0.0 for figure in figures)))
        decisions.append(choices)
    return decisions
