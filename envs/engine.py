"""What a game supplies. Everything else, from the envs to training, is built on this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from offjack.envs.features import Features
from offjack.envs.rows import MAX_HOUSE_RULES, MAX_TARGET, SEATS, SHARED_FIELDS, Array, Row
from offjack.runtime.errors import InputError, blame, quote, unknown, whole_number
from offjack.runtime.native.jit import inline
from offjack.runtime.options import Option, Value

MAX_ACTIONS = 63  # a set of actions is one signed 64-bit integer
MAX_CARD_ACTIONS = 31  # and a hand is a signed 32-bit one
_BYTE = 127


@inline
def _untold(view: Row, turn: int) -> int:
    return view.viewer


@inline
def _no_secrets(row: Row, seat: int, out: Array) -> None:
    pass


@inline
def _nothing_more(view: Row, out: Array) -> None:
    pass


@inline
def _as_it_is(row: Row, action: int) -> int:
    return action


@dataclass(frozen=True, eq=False, kw_only=True)
class Engine:
    """A partnership trick-taking game for four. The rules are `inline` functions of one row."""

    name: str
    row: np.dtype[np.void]
    """From `row_type`."""
    ranges: Mapping[str, range] = field(default_factory=dict)
    """What the game's own fields may hold. A field of several bytes runs from 0 to a power of two."""
    cards: tuple[str, ...]
    """The deck's names. A deck is an order of their places: each seat's hand in turn, then the stock."""
    hand_size: Callable[[dict[str, Value]], int]
    """How many cards each seat is dealt, under the given house rules."""
    actions: tuple[str, ...]
    """What each action means, in words that hold in every position."""
    card_actions: int
    """How many of the actions, counting from the first, play a card."""
    features: Features
    house_rules: tuple[Option, ...] = ()
    """Kernels find these in `row.rules`, in this order."""
    target: int
    """The score that wins a game, unless a house rule says otherwise."""
    max_reward: int

    start: Callable[[Row, Array], None]
    """Set up a cleared row from a deck. The dealer, score and house rules are already there."""
    legal: Callable[[Row], int]
    """The set of actions open to the seat to act. It must give the same for that seat's view."""
    step: Callable[[Row, int], None]
    """Take a legal action. At the end, set `points` and the phase DONE."""
    hide: Callable[[Row], None]
    """Wipe out all that `row.viewer` may not know, besides the other seats' `hands`."""
    encode: Callable[[Row, Array], None]
    """Write a view's observation into an array of zeros."""
    sample: Callable[[Row, Array, Array, int], None]
    """(view, decks, histories, key): draw decks that fit the view, and fill in each history's HIDDEN turns."""
    lowest_equal: Callable[[Row, int], int]
    """The lowest legal action of a view that comes to the same as the given one."""
    preferred: Callable[[Row, int], int] = _as_it_is
    """A legal action, or in place of a needless risk the one that wins as much without it. It reads no hidden card."""
    more_features: Features = field(default_factory=lambda: Features(version=2))
    encode_more: Callable[[Row, Array], None] = _nothing_more
    """As `encode`, for the game's own part of encoding 2."""
    mover: Callable[[Row, int], int] = _untold
    """(view, turn): the seat that took that turn. Without it, a history's tokens do not tell the seats apart."""
    secrets: int = 0
    """How many features `encode_secrets` writes."""
    encode_secrets: Callable[[Row, int, Array], None] = _no_secrets
    """(position, seat, zeros): for a central critic, what the four seats' observations leave out."""

    action_names: Callable[[Row], list[str]]
    """The name of each action, for the seat to act in this position."""
    hand_names: Callable[[Row, int], list[str]]
    """The cards that a seat holds, trumps first and each suit from the top."""
    describe: Callable[[Row], dict[str, str]]
    """A few public facts about a position, in words, beyond those that all games share."""
    details: Callable[[Row], dict[str, Any]] = lambda _: {}
    """The same for programs, from a view: numbers, flags and card names, with what the viewer alone knows too."""
    phases: tuple[str, ...] = ("auction", "exchange", "answer", "play", "done")
    """The name of each phase."""

    def __post_init__(self) -> None:
        """Kernels check no bounds, so a game that does not fit the rows is refused here."""
        with blame(f"the engine {quote(self.name)}"):
            fields = getattr(self.row, "names", None) or ()
            if not {"history", *SHARED_FIELDS} <= set(fields):
                raise InputError("its row lacks the shared fields: make it with row_type")
            for what, (value, least, most) in self._sizes().items():
                whole_number(what, value, least, most)
            for name in sorted(self.ranges.keys() - set(fields)):
                raise unknown("field in ranges:", name, fields)
            for rule in self.house_rules:
                rule.read(rule.default)

    def _sizes(self) -> dict[str, tuple[int, int, int]]:
        """Each size, with the least and the most that it may be."""
        defaults = {rule.name: rule.default for rule in self.house_rules}
        return {
            "the number of house rules": (len(self.house_rules), 0, MAX_HOUSE_RULES),
            **{f"the number of choices of {r.name}": (len(r.choices), 1, _BYTE) for r in self.house_rules},
            "the number of cards": (len(self.cards), SEATS, _BYTE),
            "hand_size": (self.hand_size(defaults), 1, len(self.cards) // SEATS),
            "the number of actions": (len(self.actions), 1, MAX_ACTIONS),
            "card_actions": (self.card_actions, 1, min(MAX_CARD_ACTIONS, len(self.actions))),
            "the number of turns in a hand": (self.row["history"].shape[0], 1, _BYTE),
            "target": (self.target, 1, MAX_TARGET),
            "max_reward": (self.max_reward, 1, _BYTE),
        }
