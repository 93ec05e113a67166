"""Setback positions in words."""

from typing import Any, NamedTuple

from offjack.envs.cards import SUIT_NAMES
from offjack.envs.rows import NO_SUIT, NOBODY, Row
from offjack.envs.setback.layout import (
    ACTIONS,
    CARDS,
    DECK,
    JACK,
    NAME,
    OFF_JACK,
    PASS,
    RULE,
    all_trumps,
    game_count,
    renumbered,
    suit_cards,
    suits_by_strength,
)

_CARD_NAMES = [[CARDS[card ^ 3 ^ trump] for card in range(DECK)] for trump in range(4)]
"""[trump, card]. NO_SUIT takes the last, which is the deck's own order."""


class Point(NamedTuple):
    """One of the points that go with a card, as it stands."""

    card: str | None
    """None until one is played that would score it."""
    team: int
    """NOBODY until that card's trick is over, unless it scores for its holder."""


def action_names(row: Row) -> list[str]:
    namer = row["seat"] if row["trump"] == NO_SUIT else row["maker"]
    suits = suits_by_strength(_dealt(row, namer), _off_jack(row))
    return [*_CARD_NAMES[row["trump"]], *ACTIONS[PASS:NAME], *(SUIT_NAMES[suit] for suit in suits)]


def hand_names(row: Row, seat: int) -> list[str]:
    hand, trump = int(row["hands"][seat]), int(row["trump"])
    if trump != NO_SUIT:
        return [name for suit in range(4) for name in _names(hand & suit_cards(suit, trumps_in_play(row)), trump)]
    suits = suits_by_strength(hand, _off_jack(row))
    by_suit = (_names(renumbered(hand, suit) & all_trumps(_off_jack(row) and suit == suits[0]), suit) for suit in suits)
    return list(dict.fromkeys(name for names in by_suit for name in names))


def trumps_in_play(row: Row) -> int:
    return all_trumps(_off_jack(row))


def card_names(row: Row, cards: int) -> list[str]:
    """From the highest number down."""
    return _names(cards, row["trump"])


def card_points(row: Row) -> dict[str, Point]:
    """High, Low and the jacks, by the cards played so far."""
    played = [int(row["played"][side] | row["played"][side + 2]) for side in range(2)]
    trumps = (played[0] | played[1]) & trumps_in_play(row)
    cards = {"High": 1 << trumps.bit_length() >> 1, "Low": trumps & -trumps, "Jack": trumps & 1 << JACK}
    if _off_jack(row):
        cards["Off-jack"] = trumps & 1 << OFF_JACK
    points = {}
    for name, card in cards.items():
        owned = played if name == "Low" and row["rules"][RULE.low_goes_to] else row["won"].tolist()
        team = next((side for side in range(2) if owned[side] & card), NOBODY)
        points[name] = Point(card_names(row, card)[0] if card else None, team)
    return points


def counts_for_game(row: Row) -> list[int]:
    return [game_count(won) for won in row["won"].tolist()]


def describe(row: Row) -> dict[str, str]:
    if row["trump"] == NO_SUIT:
        return {}
    return {"tricks": "{}-{}".format(*row["taken"]), "count for Game": "{}-{}".format(*counts_for_game(row))}


def details(view: Row) -> dict[str, Any]:
    points = card_points(view) if view["trump"] != NO_SUIT else {}
    return {
        "dealt": _names(_dealt(view, view["viewer"]), NO_SUIT),
        "bids": view["bids"].tolist(),
        "tricks_taken": view["taken"].tolist(),
        "count_for_game": counts_for_game(view),
        "points_so_far": {name.lower(): point._asdict() for name, point in points.items() if point.team != NOBODY},
    }


def _off_jack(row: Row) -> int:
    return int(row["rules"][RULE.off_jack])


def _dealt(row: Row, seat: int) -> int:
    """By the deck's numbers."""
    return renumbered(int(row["hands"][seat] | row["played"][seat]), int(row["trump"]))


def _names(cards: int, trump: int) -> list[str]:
    return [_CARD_NAMES[trump][card] for card in reversed(range(DECK)) if cards >> card & 1]
