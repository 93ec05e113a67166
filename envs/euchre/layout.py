"""Euchre's cards, actions and row.

The deck numbers its cards by suit and rank. In a position they are renumbered around one suit, the
anchor: trump, or before trump is named the up-card's suit. So the seven trumps are always the highest
slots, whatever their suit, and a card's slot is also the action that plays it.
"""

import numpy as np

from offjack.envs.cards import SUITS
from offjack.envs.house_rules import HouseRule
from offjack.envs.rows import SEATS, row_type
from offjack.envs.tricks import trick_fields, trick_ranges
from offjack.runtime.native.jit import constants, inline

RANKS = "9TJQKA"
JACK = RANKS.index("J")
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
DECK, HAND_SIZE, TRICKS = len(CARDS), 5, 5

# Suits as seen from the anchor; `anchor ^ suit` turns one of these into a real suit, and back.
TRUMP, NEXT, CROSS_1, CROSS_2 = range(4)
OUTSIDE = (NEXT, CROSS_1, CROSS_2)
SUIT_WORDS = ("trump", "next", "first cross suit", "second cross suit")

_SLOTS = [
    *((CROSS_2, rank) for rank in RANKS),
    *((CROSS_1, rank) for rank in RANKS),
    *((NEXT, rank) for rank in "9TQKA"),
    *((TRUMP, rank) for rank in "9TQKA"),
    (NEXT, "J"),
    (TRUMP, "J"),
]
QUEEN, KING, ACE, LEFT_BOWER, RIGHT_BOWER = range(DECK - 5, DECK)

SUIT_OF = np.array([TRUMP if slot == LEFT_BOWER else suit for slot, (suit, _) in enumerate(_SLOTS)])
RANK_OF = np.array([RANKS.index(rank) for _, rank in _SLOTS])
RANKING = [[slot for slot in range(DECK) if SUIT_OF[slot] == suit] for suit in range(4)]
SUIT_CARDS = np.array([sum(1 << slot for slot in suit) for suit in RANKING])
SAME_SUIT = SUIT_CARDS[SUIT_OF]
ALL_CARDS, TRUMPS = (1 << DECK) - 1, int(SUIT_CARDS[TRUMP])
OUTSIDE_ACES, OUTSIDE_KINGS = (sum(1 << _SLOTS.index((suit, rank)) for suit in OUTSIDE) for rank in "AK")

CARD_IN = np.array([[CARDS.index(rank + SUITS[anchor ^ suit]) for suit, rank in _SLOTS] for anchor in range(4)])
"""[anchor, slot]: the deck's number for the card."""
SLOT_OF = np.argsort(CARD_IN)
"""[anchor, card]"""

_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_SLOTS_OF_BYTE = ((1 << SLOT_OF).reshape(4, 3, 8) @ _BITS.T).astype(np.int32)


@inline
def slots(cards: int, anchor: int) -> int:
    """A set of the deck's cards, renumbered around `anchor`."""
    low, middle, high = cards & 255, cards >> 8 & 255, cards >> 16 & 255
    return _SLOTS_OF_BYTE[anchor, 0, low] | _SLOTS_OF_BYTE[anchor, 1, middle] | _SLOTS_OF_BYTE[anchor, 2, high]


_HALF = DECK // 2
_HALVES = np.arange(1 << _HALF) << np.array([[0], [_HALF]])
_SUITS_IN = np.array([(_HALVES & cards != 0) << suit for suit, cards in enumerate(SUIT_CARDS)]).sum(0).astype(np.uint8)
_ROOM_ABOVE_1, _ROOM_ABOVE_2, _ROOM_ABOVE_4 = (
    sum(1 << slot for suit in RANKING for slot in suit[:-n]) for n in (1, 2, 4)
)


@inline
def suits_in(cards: int) -> int:
    """The set of suits that a set of slots has cards of. Each half of the deck is looked up."""
    return _SUITS_IN[0, cards & (1 << _HALF) - 1] | _SUITS_IN[1, cards >> _HALF & (1 << _HALF) - 1]


@inline
def topped_by(cards: int) -> int:
    """The slots below one of these in their own suit. Each step doubles the reach, in all four suits at once."""
    under = cards >> 1 & _ROOM_ABOVE_1
    under |= under >> 1 & _ROOM_ABOVE_1
    under |= under >> 2 & _ROOM_ABOVE_2
    return under | under >> 4 & _ROOM_ABOVE_4


PASS = DECK
NAME = PASS + 1  # plus a suit, as seen from the up-card
NAME_ALONE = NAME + 4
DEFEND_ALONE = NAME_ALONE + 4

_CALLS = ("the up-card's suit", "the other suit of its colour", "the first cross suit", "the second cross suit")
ACTIONS = (
    *(f"{rank} of {SUIT_WORDS[suit]}" for suit, rank in _SLOTS[:LEFT_BOWER]),
    "left bower",
    "right bower",
    "pass",
    *(f"name {call}" for call in _CALLS),
    *(f"name {call}, alone" for call in _CALLS),
    "defend alone",
)

DISCARD, DEFENCE = 1, 2  # the phases between the auction and the play

HOUSE_RULES = (
    HouseRule(
        "stick_the_dealer",
        True,
        title="If all pass",
        labels=("the hand is thrown in", "the dealer is stuck"),
        recorded_as="std",
    ),
    HouseRule(
        "loner_lead",
        "left_of_dealer",
        ("left_of_dealer", "left_of_loner"),
        title="Against a loner, the lead is",
        labels=("left of the dealer", "left of the loner"),
    ),
    HouseRule(
        "canadian_loner",
        False,
        title="The dealer's partner orders up",
        labels=("like anyone", "only alone"),
        recorded_as="canadian",
    ),
    HouseRule("defend_alone", False, title="Defending alone is", labels=("not allowed", "allowed, for 4 points")),
)
RULE = constants({rule.name: place for place, rule in enumerate(HOUSE_RULES)})
"""Each rule's place in `row.rules`."""

ROW = row_type(
    turns=2 * SEATS + 3 + SEATS * TRICKS,  # the auction, a discard, two defenders' answers, the play
    house_rules=len(HOUSE_RULES),
    **trick_fields(TRICKS, "i4"),
    dealt=("i4", SEATS),  # by the deck's numbers; all other sets are by slot
    discard=("i4", 0),  # the set of the one card that the dealer put down
    up_card=("i1", 0),  # by the deck's number
    anchor=("i1", 0),
    passes=("i1", 0),
)
RANGES = {
    **trick_ranges(TRICKS, DECK),
    **dict.fromkeys(("dealt", "discard"), range(1 << DECK)),
    "anchor": range(4),
    "up_card": range(DECK),
    "passes": range(2 * SEATS + 1),
}
