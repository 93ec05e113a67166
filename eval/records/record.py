"""A recorded game, whatever file it came from. Cards and calls go by the names that the envs use."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from offjack.envs.game import Game, load_game
from offjack.envs.rows import SEATS
from offjack.runtime.options import Value

Cards: TypeAlias = tuple[str, ...]
Notes: TypeAlias = Mapping[int, tuple[str, ...]]

UNKNOWN = "X"
"""The rank of a card that the record does not give. Its suit may be known, as in `XC`, or not, as in `XX`."""
OUT = "-"
"""In a trick of Pitch, the turn of a player who has no trump."""
COMPASS = ("South", "West", "North", "East")


@dataclass(frozen=True)
class Deal:
    """What is known of one hand. It may stop at any point."""

    dealer: int
    hands: tuple[Cards, ...] = ((),) * SEATS
    """Each seat's cards as dealt, as far as they are known. In Pitch, a short hand is all the trumps it has left."""
    calls: tuple[str, ...] = ()
    """From the dealer's left. Then come Euchre's answers to a loner, or Pitch's trump suit."""
    put_down: Cards = ()
    """Euchre's discard if it is known, or Pitch's buried cards."""
    tricks: tuple[Cards, ...] = ()
    up_card: str | None = None
    kept: tuple[int, ...] | None = None
    """Pitch: how many trumps each seat held before the draw."""
    draws: tuple[Cards | None, ...] = (None,) * SEATS
    """Pitch: the cards that each seat got from the stock, or None if they are unknown."""
    call_notes: Notes = field(default_factory=dict)
    play_notes: Notes = field(default_factory=dict)
    """Remarks, by the place of a call or a card among all those of the deal, from 0."""


@dataclass(frozen=True)
class Record:
    game: str
    deals: tuple[Deal, ...]
    house_rules: Mapping[str, Value] = field(default_factory=dict)
    players: tuple[str, ...] = COMPASS
    initial_score: tuple[int, int] = (0, 0)
    final_score: tuple[int, int] | None = None
    """What the record claims. A replay works the score out for itself."""
    to_target: bool = True
    """False if the deals are single hands, each played for its points."""
    title: str = ""
    description: str = ""
    date: str = ""

    def load_game(self) -> Game:
        return load_game(self.game, **self.house_rules)
