"""Positions of the auction as rule files see them: tables of facts."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from offjack.agents.playbook import NO_ACTION, PASSES, Playbook
from offjack.agents.rules.files import parse_condition
from offjack.envs.engine import Engine
from offjack.envs.game import Game
from offjack.envs.rows import Array, Rows
from offjack.runtime.native.bits import has
from offjack.runtime.native.jit import kernel


def read_facts(game: Game, playbook: Playbook, rows: Rows) -> tuple[Array, Array]:
    """The facts [rows, suit, fact], and the action of each bid [rows, suit, bid]: NO_ACTION for a suit not offered."""
    facts = np.zeros((len(rows), 4, len(playbook.facts)), np.int8)
    actions = np.full((len(rows), 4, len(playbook.bids)), NO_ACTION, np.int8)
    _reader(game.engine, playbook)(game.view(rows), facts, actions)
    return facts, actions


def columns(playbook: Playbook, facts: Array, names: Iterable[str]) -> Array:
    return facts[:, [list(playbook.facts).index(name) for name in names]]


def holds(playbook: Playbook, facts: Array, conditions: Iterable[str]) -> Array:
    """Which rows of facts meet all the conditions."""
    met = np.ones(len(facts), np.bool_)
    for name, low, high in (parse_condition(text, playbook.facts) for text in conditions):
        values = columns(playbook, facts, [name])[:, 0]
        met &= (low <= values) & (values <= high)
    return met


@cache
def _reader(engine: Engine, playbook: Playbook) -> Callable[[Rows, Array, Array], None]:
    legal, suits, read_facts = engine.legal, playbook.suits, playbook.read_facts
    bid_action, decline = playbook.bid_action, playbook.decline

    def read_offers(views: Rows, facts: Array, actions: Array) -> None:
        for i, view in enumerate(views):
            for suit in range(4):
                if has(suits(view), suit):
                    read_facts(view, suit, facts[i, suit])
                    actions[i, suit, PASSES] = decline(view, legal(view))
                    for bid in range(PASSES + 1, actions.shape[2]):
                        actions[i, suit, bid] = bid_action(view, suit, bid)

    return kernel(read_offers)
