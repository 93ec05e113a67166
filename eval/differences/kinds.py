"""Sorting differences into rows, and putting each row in words. A row's key is eight small numbers."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from offjack.agents.rules.facts import columns
from offjack.agents.rules.files import Condition
from offjack.envs.engine import Engine
from offjack.envs.game import Game
from offjack.envs.rows import PLAY, SEATS, Array, Rows, partner, places_from, team
from offjack.eval.differences.groups import Group
from offjack.eval.differences.splits import OTHER_SUIT, Calls, Splits
from offjack.eval.differences.wording import SEAT_WORDS, Wording
from offjack.runtime.native.bits import count
from offjack.runtime.native.jit import kernel

KEY_SIZE = 8
_GROUPED, _UNGROUPED, _PLAY, _EQUAL = range(4)
_ROLES = ("maker", "maker's partner", "defender")
_MOMENTS = ("leading to the first trick", "leading later", "following, partner ahead", "following, an opponent ahead")
_SEAT_RUNS = {
    (1, 2): "first or second seat",
    (2, 3): "second or third seat",
    (3, 4): "third seat or dealer",
    (1, 3): "any seat but the dealer",
    (2, 4): "any seat but the first",
    (1, 4): "any seat",
}
_MOST_TRUMPS = 3


def auction_keys(wording: Wording, groups: Sequence[Group], calls: Calls) -> Array:
    """A difference that fits no group is sorted by its seat, its situation and its kind of holding."""
    names, (first, second, third) = list(wording.playbook.facts), columns(wording.playbook, calls.facts, wording.kind).T
    situation = columns(wording.playbook, calls.facts, ("seat", *wording.situation))
    keys = np.column_stack([np.full_like(first, _UNGROUPED), calls.a, calls.b, situation, first * 8 + second, third])
    pairs = calls.a.astype(int) * 256 + calls.b
    places = {pair: np.flatnonzero(pairs == pair) for pair in {group.a * 256 + group.b for group in groups}}
    for number, group in reversed(list(enumerate(groups))):
        fitting = places[group.a * 256 + group.b]
        for fact, low, high in group.conditions:
            values = calls.facts[fitting, names.index(fact)]
            fitting = fitting[(low <= values) & (values <= high)]
        keys[fitting] = _GROUPED, *divmod(number, 128), *[0] * (KEY_SIZE - 3)
    return keys


def play_keys(game: Game, wording: Wording, splits: Splits) -> Array:
    keys = np.zeros((len(splits.rows), KEY_SIZE), np.int8)
    if len(keys):
        _play_sorter(game.engine, wording.move_kind, wording.trumps)(game.view(splits.rows), splits.a, splits.b, keys)
    return keys


@cache
def _play_sorter(engine: Engine, move_kind: Callable[..., int], trumps: int) -> Callable[..., None]:
    lowest_equal = engine.lowest_equal

    def sort_plays(views: Rows, a: Array, b: Array, keys: Array) -> None:
        for i, view in enumerate(views):
            if lowest_equal(view, a[i]) == lowest_equal(view, b[i]):
                keys[i, 0] = _EQUAL
                continue
            keys[i, 0], keys[i, 1], keys[i, 2] = _PLAY, move_kind(view, a[i]), move_kind(view, b[i])
            keys[i, 3] = 2 if team(view.seat) != team(view.maker) else places_from(view.maker, view.seat) // 2
            keys[i, 4], keys[i, 5] = view.phase, min(count(view.hands[view.seat] & trumps), _MOST_TRUMPS)
            if view.phase == PLAY:
                keys[i, 6] = 3 - (view.winner == partner(view.seat)) if view.tricks[view.trick] else view.trick > 0
            keys[i, 7] = keys[i, 1] == keys[i, 2] and a[i] > b[i]

    return kernel(sort_plays)


def describe(wording: Wording, groups: Sequence[Group], key: Sequence[int]) -> dict[str, Any]:
    """A row's words. That of a group has its conditions and A's bid too, as a rule file would write them."""
    if key[0] == _EQUAL:
        return _words("play", "any seat", "any time", "cards that come to the same", "one of them", "another")
    if key[0] == _PLAY:
        _, a, b, role, phase, trumps, moment, a_higher = key
        moves = [
            wording.moves[kind] + (f" (the {'higher' if higher else 'lower'})" if a == b else "")
            for kind, higher in ((a, a_higher), (b, not a_higher))
        ]
        holding = f"{trumps or 'no'}{' or more' * (trumps == _MOST_TRUMPS)} trump{'s' * (trumps != 1)}"
        return _words("play", _ROLES[role], wording.phases.get(phase) or _MOMENTS[moment], holding, *moves)
    if key[0] == _UNGROUPED:
        values = zip(("seat", *wording.situation, *wording.kind), (*key[3:6], *divmod(key[6], 8), key[7]), strict=True)
        exact = [Condition(name, value, value) for name, value in values]
        return _auction_words(wording, key[1], key[2], exact, f"some hands with {wording.say(exact, wording.holding)}")
    group = groups[key[1] * 128 + key[2]]
    holding = wording.say(group.conditions, wording.holding) or "any hand"
    rule = {"when": [text for c in group.conditions for text in _spell(wording, c)], "bid": [*wording.calls][group.a]}
    return (
        _auction_words(wording, group.a, group.b, group.conditions, holding) | rule | {"purity": round(group.share, 3)}
    )


def _auction_words(wording: Wording, a: int, b: int, conditions: list[Condition], holding: str) -> dict[str, Any]:
    low, high = next((c[1:] for c in conditions if c.fact == "seat"), (1, SEATS))
    seats = _SEAT_RUNS.get((low, high)) or SEAT_WORDS[low - 1]
    calls = ["another suit" if call == OTHER_SUIT else [*wording.calls.values()][call] for call in (a, b)]
    return _words(
        "auction", seats, wording.say(wording.needed(conditions), wording.auction) or "any auction", holding, *calls
    )


def _words(*words: str) -> dict[str, Any]:
    return dict(zip(("stage", "seat", "situation", "holding", "a", "b"), words, strict=True))


def _spell(wording: Wording, condition: Condition) -> list[str]:
    (name, low, high), fact = condition, wording.playbook.facts[condition.fact]
    if low == high:
        return [f"{name} = {low}" if fact.high > 1 else name if low else f"not {name}"]
    return [f"{name} >= {low}"] * (low > fact.low) + [f"{name} <= {high}"] * (high < fact.high)
