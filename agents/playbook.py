"""What a game supplies so that rule files can bid and play it, and the solver can solve it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from offjack.envs.game import GAMES, Game
from offjack.envs.rows import Array, Row
from offjack.runtime.options import Option

PASSES = 0
"""The first of every playbook's `bids`."""
NO_ACTION = -1


class Fact(NamedTuple):
    """Something that a rule can ask about: a whole number from `low` to `high`. A yes or no is 1 or 0."""

    meaning: str
    high: int = 1
    low: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Playbook:
    """The functions are `inline`. A "suit" is one of the candidates for trump that the rules are tried on."""

    folder: Path
    """Where the shipped rule files are."""
    published: str
    """The best of the published rule files, which is the yardstick."""
    facts: Mapping[str, Fact]
    bids: tuple[str, ...]
    answer: tuple[int, str] | None = None
    """A phase after the auction that rules may decide too, and the one bid that belongs to it."""
    styles: tuple[Option, ...]
    """The switches of the card play."""

    suits: Callable[[Row], int]
    """The set of suits to try."""
    read_facts: Callable[[Row, int, Array], None]
    """(view, suit, values): write each fact's value, in order."""
    bid_action: Callable[[Row, int, int], int]
    """(view, suit, place among `bids`): the action, or NO_ACTION if such a rule does not apply here."""
    decline: Callable[[Row, int], int]
    """(view, legal actions): pass, or if that is not allowed, the least bad bid."""
    play: Callable[[Row, int, Array], int]
    """(view, legal actions, styles): any decision after the auction."""

    objection: Callable[[str, Mapping[str, tuple[int, int]]], str | None]
    """(bid, each fact's range under a rule's conditions): why that bid could never be made, if so."""

    bounds: Callable[[Row], tuple[int, int]]
    """For the solver, which sees all hands: the least and the most that seats 0 and 2 can still get."""
    position_key: Callable[[Row], int]
    """Tells a position from all others of its deal and contract, in 34 bits; 0 if not worth remembering."""
    distinct_moves: Callable[[Row], int]
    """The legal actions, with one left of any that come to the same."""
    likely_best: Callable[[Row, int], int]
    """Which of a set of actions to try first."""

    def rule_files(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("*.toml"))}


def playbook_of(game: Game) -> Playbook | None:
    """A game that is not shipped with offjack has none."""
    return import_module(f"offjack.agents.{game.name}").PLAYBOOK if game.name in GAMES else None
