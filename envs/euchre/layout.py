"""Euchre's cards, actions and row.

The deck numbers its cards by suit and rank. In a position they are renumbered around one suit, the
anchor: trump, or before trump is named the up-card's suit. So the seven trumps are always the highest
slots, whatever their suit, and a card's slot is also the action that plays it.
"""

import numpy as np

from offjack.envs.cards import SUITS
from offjack.envs.rows import SEATS, row_type
from offjack.runtime.native.jit import inline
from offjack.runtime.options import Option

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
SUIT_CARDS = np.array([sum(1 << slot for slot in range(DECK) if SUIT_OF[slot] == suit) for suit in range(4)])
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
    Option("stick_the_dealer", True),
    Option("loner_lead", "left_of_dealer", ("left_of_dealer", "left_of_loner")),
    Option("canadian_loner", False),
    Option("defend_alone", False),
)
STICK_THE_DEALER, LEAD_LEFT_OF_LONER, CANADIAN_LONER, MAY_DEFEND_ALONE = range(len(HOUSE_RULES))

ROW = row_type(
    turns=2 * SEATS + 3 + SEATS * TRICKS,  # the auction, a discard, two defenders' answers, the play
    dealt=("i4", SEATS),  # by the deck's numbers; all other sets are by slot
    played=("i4", SEATS),
    tricks=("i4", TRICKS + 1),  # the last stays empty: it is "this trick" once the hand is over
    discard=("i4", 0),  # the set of the one card that the dealer put down
    up_card=("i1", 0),  # by the deck's number
    anchor=("i1", 0),
    passes=("i1", 0),
    sitting_out=("i1", 0),  # a set of seats
    voids=("i1", SEATS),  # the set of suits that each seat has failed to follow
    trick=("i1", 0),
    winner=("i1", 0),  # whose card is winning this trick
    taken=("i1", 2),  # each team's tricks
)
RANGES = {
    **dict.fromkeys(("dealt", "played", "tricks", "discard"), range(1 << DECK)),
    **dict.fromkeys(("anchor", "winner"), range(4)),
    **dict.fromkeys(("sitting_out", "voids"), range(1 << 4)),
    **dict.fromkeys(("trick", "taken"), range(TRICKS + 1)),
    "up_card": range(DECK),
    "passes": range(2 * SEATS + 1),
}
