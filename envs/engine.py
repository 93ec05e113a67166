"""What a game supplies. Everything else, from the envs to training, is built on this alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from offjack.envs.features import Features
from offjack.envs.rows import Array, Row
from offjack.runtime.options import Option, Value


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
    """What each action means, in words that hold in every position. At most 63."""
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

    action_names: Callable[[Row], list[str]]
    """The name of each action, for the seat to act in this position."""
    hand_names: Callable[[Row, int], list[str]]
    """The cards that a seat holds, trumps first and each suit from the top."""
    describe: Callable[[Row], dict[str, str]]
    """A few public facts about a position, in words, beyond those that all games share."""

    @property
    def parts(self) -> tuple[Callable[..., Any], ...]:
        """The `inline` functions. A kernel that is compiled around any of them is kept under the names of all."""
        return self.start, self.legal, self.step, self.hide, self.encode, self.sample, self.lowest_equal
