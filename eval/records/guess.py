"""What the games share in working a whole deal out from the part that a record gives.

The engine needs all the cards, so unknown ones are guessed. A decision is judged only where the record
gives its player's own cards, and then from his view, which hides the guesses about everyone else's.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from offjack.envs.game import Game
from offjack.envs.rows import AUCTION, DONE, PLAY, Rows
from offjack.eval.records.record import Cards
from offjack.runtime.errors import InputError, quote

Points = Sequence[int]


class Recorded(NamedTuple):
    """What a record says of one move, before the engine has checked it. A replay turns it into a `Move`."""

    seat: int
    name: str
    place: str
    """Where in the deal it comes: `call 2`, `trick 4`."""
    guessed: bool = False
    notes: tuple[str, ...] = ()


class Known(NamedTuple):
    """What a record tells of the hands, in one part of a deal."""

    cards: Collection[str]
    """The cards whose holder is certain."""
    seats: Collection[int]
    """The seats for which it has all that they knew."""


@dataclass(frozen=True)
class Guess:
    deck: Sequence[str]
    moves: Sequence[Recorded]
    as_dealt: Known
    after_draw: Known
    """Once the dealer has discarded, or the hands have been refilled."""
    points: Points | None = None
    """The result, where the record shows it although its moves cannot be replayed to the end."""


@dataclass
class Ledger:
    """Who has been seen with each card. It refuses a card in two places."""

    game: Game
    players: Sequence[str]
    holders: dict[str, int] = field(default_factory=dict)
    gone: dict[str, str] = field(default_factory=dict)

    def deal(self, cards: Cards, seat: int) -> None:
        for card in cards:
            if card in self.holders:
                first = self.players[self.holders[card]]
                where = first if self.holders[card] == seat else f"{first} and {self.players[seat]}"
                raise InputError(f"{card} is there twice, in the cards of {where}: mend one")
            self.holders[self.in_deck(card)] = seat

    def show(self, card: str, seat: int, place: str) -> None:
        """The seat has played this card, or put it down."""
        if card in self.gone:
            raise InputError(f"{place}: {card} is there twice, here and in {self.gone[card]}: mend one")
        if self.holders.setdefault(self.in_deck(card, f"{place}: "), seat) != seat:
            twice = f"it comes from {self.players[seat]} but belongs to {self.players[self.holders[card]]}"
            raise InputError(f"{place}: {card} is there twice, as {twice}: check the order of play")
        self.gone[card] = place

    def of(self, seat: int) -> list[str]:
        return [card for card, holder in self.holders.items() if holder == seat]

    def in_deck(self, card: str, place: str = "") -> str:
        if card not in self.game.engine.cards:
            raise InputError(f"{place}{card} is not in the {self.game.name} deck: mend it")
        return card


def lay_out(game: Game, like: Rows, deck: Sequence[str]) -> Rows:
    return game.redeal(like, [[game.engine.cards.index(card) for card in deck]])


def take(game: Game, rows: Rows, move: Recorded, players: Sequence[str]) -> int:
    """Make a move in one position, or say why the rules forbid it. Returns the action."""
    names, phase, who = game.engine.action_names(rows[0]), rows["phase"][0], players[rows["seat"][0]]
    legal = [name for name, allowed in zip(names, game.legal(rows)[0], strict=True) if allowed]
    is_card = move.name in game.engine.cards
    if phase == DONE or (phase != AUCTION and not is_card and legal[0] in game.engine.cards):
        fault = f"{quote(move.name)} comes after the {'hand' if is_card else 'auction'} is over: remove it"
    elif rows["seat"][0] != move.seat:
        fault = f"it is the turn of {who}, not of {players[move.seat]}: check the order of play"
    elif move.name in legal:
        game.step(rows, [names.index(move.name)])
        return names.index(move.name)
    elif not is_card:
        fault = f"{quote(move.name)} is an impossible bid for {who}: the choices are {', '.join(legal)}"
    elif phase == PLAY:
        fault = f"{move.name} is a revoke by {who}, who must follow suit with {' or '.join(legal)}"
    else:
        fault = f"{who} cannot put down {move.name}: the choices are {', '.join(legal)}"
    raise InputError(f"{move.place}: {fault}")


def check_trick_sizes(tricks: Sequence[Cards], size: int, mend: str) -> None:
    for number, trick in enumerate(tricks, 1):
        if len(trick) > size or (len(trick) < size and number < len(tricks)):
            raise InputError(f"trick {number}: it has {len(trick)} cards, not {size}: {mend}")
