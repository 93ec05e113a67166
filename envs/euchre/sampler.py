"""Deals that fit a view of Euchre.

Every pair of a deal and a discard that replays legally is equally likely. The unseen cards are dealt
at random, and dealt again whenever a seat gets a suit that it has failed to follow.
"""

import numpy as np

from offjack.envs.euchre.layout import CARD_IN, DECK, HAND_SIZE, SUIT_OF, slots
from offjack.envs.euchre.rules import discard_turn, unseen, up_slot
from offjack.envs.rng import fork, roll
from offjack.envs.rows import HIDDEN, SEATS, Array, Row
from offjack.runtime.native.bits import count, has, lowest
from offjack.runtime.native.jit import inline

KITTY = SEATS * HAND_SIZE + 1  # the deck's first place under the up-card


@inline
def sample(view: Row, decks: Array, histories: Array, key: int) -> None:
    up = up_slot(view)
    hidden_discard = view.history[discard_turn(view)] == HIDDEN
    known, empty = np.empty(DECK, np.int8), np.empty(DECK, np.int8)
    gaps = _place_known_cards(view, known, empty)
    pool, cards = np.empty(DECK, np.int8), unseen(view, view.viewer) & ~(1 << up)
    for place in range(gaps):
        pool[place] = lowest(cards)
        cards &= cards - 1

    # The dealer discarded one of his unknown cards: a place in the deck, or the up-card if it is unplayed.
    suspects = HAND_SIZE + 1 - count(view.played[view.dealer])
    last_suspect = (view.dealer + 1) * HAND_SIZE - 1
    up_unplayed = not has(view.played[view.dealer], up)
    for j in range(len(decks)):
        attempt = fork(key, j)
        while True:
            attempt = fork(attempt, -2)
            discarded = -1
            if hidden_discard:
                choice = roll(attempt, -3, suspects)
                discarded = KITTY - 1 if up_unplayed and choice == suspects - 1 else last_suspect - choice
                if up_unplayed and discarded != KITTY - 1 and has(view.voids[view.dealer], SUIT_OF[up]):
                    continue
            if _fill(view, known, empty[:gaps], pool, discarded, attempt):
                break
        for place in range(DECK):
            decks[j, place] = CARD_IN[view.anchor, known[place]]
        if hidden_discard:
            histories[j, discard_turn(view)] = known[discarded]


@inline
def _place_known_cards(view: Row, deck: Array, empty: Array) -> int:
    """Put each seat's known cards first in its hand, list the places left `empty`, and count them."""
    gaps = 0
    for seat in range(SEATS):
        cards = (slots(view.dealt[seat], view.anchor) | view.played[seat]) & ~(1 << up_slot(view))
        for place in range(seat * HAND_SIZE, (seat + 1) * HAND_SIZE):
            if cards:
                deck[place] = lowest(cards)
                cards &= cards - 1
            else:
                empty[gaps] = place
                gaps += 1
    deck[KITTY - 1] = up_slot(view)
    for place in range(KITTY, DECK):
        empty[gaps] = place
        gaps += 1
    return gaps


@inline
def _fill(view: Row, deck: Array, empty: Array, pool: Array, discarded: int, key: int) -> bool:
    """Deal the pool into the empty places, giving up at the first card that its holder cannot have."""
    for i, place in enumerate(empty):
        other = i + roll(key, i, len(empty) - i)
        pool[i], pool[other] = pool[other], pool[i]
        deck[place] = pool[i]
        if place < KITTY and place != discarded and has(view.voids[place // HAND_SIZE], SUIT_OF[pool[i]]):
            return False
    return True
