"""Deals that fit a view of Euchre. Every pair of a deal and a discard that replays legally is equally likely."""

import numpy as np

from offjack.envs.euchre.layout import CARD_IN, DECK, HAND_SIZE, slots
from offjack.envs.euchre.rules import barred_from, discard_turn, unseen, up_slot
from offjack.envs.rows import HIDDEN, SEATS, Array, Row, left_of
from offjack.envs.sampling import lay_out, share_out
from offjack.runtime.native.bits import count, lowest
from offjack.runtime.native.jit import inline

DISCARD, DEALER, KITTY = 0, 1, 1 + SEATS  # the holders; the other seats follow the dealer


@inline
def sample(view: Row, decks: Array, histories: Array, key: int) -> None:
    up, hidden_discard = 1 << up_slot(view), view.history[discard_turn(view)] == HIDDEN
    cards = unseen(view, view.viewer) & ~up
    known, counts, barred = np.zeros(KITTY + 1, np.int64), np.zeros(KITTY + 1, np.int64), np.zeros(KITTY + 1, np.int64)
    for places in range(SEATS):
        seat, holder = left_of(view.dealer, places), DEALER + places
        known[holder] = (slots(view.dealt[seat], view.anchor) | view.played[seat]) & ~up
        counts[holder], barred[holder] = HAND_SIZE - count(known[holder]), barred_from(view, seat)
    counts[KITTY] = DECK - SEATS * HAND_SIZE - 1
    if hidden_discard:
        counts[DISCARD] = 1
        if view.played[view.dealer] & up:
            counts[DEALER] -= 1
        else:  # the dealer still has the up-card, or put it down
            cards |= up
            barred[DEALER + 1 :] |= up

    hands = np.zeros((len(decks), KITTY + 1), np.int64)
    share_out(cards, counts, barred, hands, key)
    for j in range(len(decks)):
        deck = decks[j]
        if hidden_discard:
            histories[j, discard_turn(view)] = lowest(hands[j, DISCARD])
            hands[j, DEALER] = (hands[j, DEALER] | hands[j, DISCARD]) & ~up
        for places in range(SEATS):
            lay_out(deck, left_of(view.dealer, places) * HAND_SIZE, known[DEALER + places] | hands[j, DEALER + places])
        lay_out(deck, lay_out(deck, SEATS * HAND_SIZE, up), hands[j, KITTY])  # no rule asks the kitty's order
        for place in range(DECK):
            deck[place] = CARD_IN[view.anchor, deck[place]]
