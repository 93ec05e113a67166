"""A game in its players' words: all that advice, reviews and the table know of it beyond its rules.

`Words` suits a game in which the seats call and then play tricks. Any other game overrides what it does differently.
Nothing here may tell a card that is hidden: a row may be a whole position, or one with guessed cards.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from offjack.envs.actions import call_words
from offjack.envs.cards import SUIT_NAMES, SUITS
from offjack.envs.rows import AUCTION, NO_SUIT, NO_TRUMP, NOBODY, PLAY, Array, Row, Rows, partner
from offjack.runtime.errors import InputError, unknown
from offjack.runtime.options import Value

if TYPE_CHECKING:
    from offjack.envs.game import Game

_RANKS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}


class Ending(NamedTuple):
    """One way in which a contract can end."""

    name: str
    """In a list, when your side holds the contract."""
    ours: str
    """The same in a sentence."""
    theirs: str
    """In both, when the other side holds it."""
    their_name: str = ""
    """In a list, if `theirs` is too long for one."""


SET = Ending("set", "your side is set", "they are set")
MADE = Ending("made", "your side makes it", "they make it")


class Seat(NamedTuple):
    """What the table shows of a player, apart from the faces of their cards."""

    cards: int | None
    """How many they hold, or None if the others cannot tell."""
    remark: str = ""
    sits_out: bool = False


class UpCard(NamedTuple):
    card: str
    caption: str = "up-card"
    showing: bool = True
    """Whether it still lies in the middle of the table."""


class Exchange(NamedTuple):
    """How a player's own hand has changed since the deal."""

    title: str
    caption: str
    lines: Sequence[tuple[str, Sequence[str]]]
    """Each is some words, and the cards that follow them."""
    new_cards: Sequence[str]


@dataclass(frozen=True)
class Words:
    title: str

    endings: ClassVar[tuple[Ending, ...]] = (SET, MADE)
    """The failure first, and then ever greater successes."""
    unit = "tricks"
    """What `taken` counts. If that is "points", advice gives each option's average."""
    has_up_card = False
    """Whether the first card after the hands is turned up. If so, `up_card` tells of it."""
    jokers: ClassVar[Mapping[str, str]] = {"BJ": "big joker", "LJ": "little joker"}
    presets: ClassVar[Mapping[str, Mapping[str, Value]]] = {}
    """Well-known tables by name, each with the house rules that it changes."""
    depends_on: ClassVar[Mapping[str, str]] = {}
    """Each house rule that has no effect while another is at its default, with that other."""

    # Moves

    def say(self, row: Row, move: str) -> str:
        """A move of the seat to act, by its name in `action_names`. It begins with a verb, unless it plays a card."""
        if is_card(move):
            return self.say_card(move) if row["phase"] == PLAY else f"discard {self.say_card(move)}"
        return f"name {move}" if move in SUIT_NAMES else move

    def put_down(self, row: Row) -> str:
        """Said afterwards of a card that leaves a hand in this position, before the play."""
        return "discarded"

    def read_calls(self, game: "Game", text: str, up_card: str | None) -> list[str]:
        """The names of the calls that a player has typed."""
        calls = [name for action, name in enumerate(game.engine.all_actions) if not game.plays_card(action)]
        return known_words(text, list(dict.fromkeys([*calls, *SUIT_NAMES])))

    # Results

    def result(self, game: "Game", row: Row, players: Sequence[str]) -> str:
        """How a finished hand ended, and why it scores as it does. Take every figure from the row."""
        if row["maker"] == NOBODY and not row["points"].any():
            return "Everyone passed, so the hand is thrown in."
        ours, theirs = (f"{team_name(players, side)} score {row['points'][side]}" for side in (0, 1))
        return f"{ours}, and {theirs}."

    def ending(self, rows: Rows) -> Array:
        """For each finished hand with a maker, its place in `endings`."""
        return (of_makers(rows, rows["points"]) > 0).astype(np.int64)

    def taken(self, rows: Rows) -> Array | None:
        """What each team has won so far in the play: [rows, 2]."""
        return None

    def plays_past_target(self, game: "Game") -> bool:
        """Whether a team can stand at the target without having won."""
        return False

    # Cards

    def say_card(self, card: str) -> str:
        if card in self.jokers:
            return f"the {self.jokers[card]}"
        return f"the {_RANKS.get(card[0], card[0])} of {SUIT_NAMES[SUITS.index(card[1])]}"

    def trumps(self, game: "Game", row: Row) -> list[str]:
        """The highest first; none until a trump suit is named."""
        if row["trump"] in (NO_SUIT, NO_TRUMP):
            return []
        return [card for card in ranked_cards(game, row) if card[1] == SUITS[row["trump"]]]

    def key_cards(self, game: "Game", view: Row) -> dict[str, str]:
        """The cards that a player would most like to place, the most wanted first, each with what they call it."""
        cards = self.trumps(game, view) or [card for card in ranked_cards(game, view) if card[0] == "A"]
        return {card: self.say_card(card) for card in cards}

    def trick_winner(self, game: "Game", row: Row, trick: dict[int, str]) -> int:
        """Who won the trick that has just ended, in which these seats played these cards."""
        return int(row["leader"])

    # The table

    def prompt(self, game: "Game", view: Row) -> str:
        """What is asked of the seat to act."""
        return {AUCTION: "Your bid.", PLAY: "Your play."}.get(int(view["phase"]), "Your move.")

    def warning(self, game: "Game", view: Row) -> str:
        """What the viewer must know in time, where the score alone does not tell who will win."""
        return ""

    def decides_game(self, view: Row, move: str) -> bool:
        """Whether the whole game will turn on this call, so that the table should ask twice."""
        return False

    def is_formality(self, game: "Game", view: Row) -> bool:
        """Whether the seat to act has only one move, and the table should make it without asking."""
        return False

    def other_rules(self, game: "Game") -> list[str]:
        """Sentences to list beside the house rules."""
        return []

    def seat(self, game: "Game", row: Row, seat: int, played: int) -> Seat:
        """`played` is how many cards the seat has played to tricks."""
        return Seat(game.engine.hand_size(game.rules) - played)

    def up_card(self, row: Row) -> UpCard | None:
        return None

    def exchange(self, game: "Game", view: Row) -> Exchange | None:
        """Of the viewer alone, so this may tell the viewer's own cards."""
        return None


def words_of(game: "Game") -> Words:
    if game.engine.words is None:
        fault = f"{game.name} has only rules, and advice, records and the table need its words too"
        raise InputError(f'{fault}: give its Engine words=Words("{game.name.title()}"), or a subclass')
    return game.engine.words


def is_card(move: str) -> bool:
    return move.isupper()


def team_name(players: Sequence[str], seat: int) -> str:
    return f"{players[seat & 1]} & {players[partner(seat & 1)]}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`."""
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def card_actions(game: "Game", row: Row) -> dict[str, int]:
    """The action that plays each card in this position."""
    names = game.engine.action_names(row)
    return {names[action]: action for action in range(game.actions) if game.plays_card(action)}


def ranked_cards(game: "Game", row: Row) -> list[str]:
    """Those cards, from the last action to the first."""
    return list(reversed(card_actions(game, row)))


def of_makers(rows: Rows, by_team: Array) -> Array:
    """From a figure for each team in each position, that of the makers."""
    return by_team[np.arange(len(rows)), rows["maker"] & 1]


def known_words(text: str, known: Sequence[str]) -> list[str]:
    """Typed calls in their usual words, each of which must be `known`."""
    words = call_words(text)
    for word in words:
        if word not in known:
            raise unknown("call", word.removeprefix("bid "), known)
    return words
