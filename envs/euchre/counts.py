"""The rest of Euchre's observation: what a player counts, and how each card came to be played."""

from offjack.envs.euchre.layout import DECK, SAME_SUIT, SUIT_CARDS, SUIT_OF, TRICKS
from offjack.envs.euchre.rules import beating, has_led, unseen, up_slot
from offjack.envs.features import Features, mark_count
from offjack.envs.rows import AUCTION, PLAY, SEATS, Array, Row, holder, places_from, team
from offjack.runtime.native.bits import above, below, count, has, highest
from offjack.runtime.native.jit import inline
from offjack.runtime.native.memory import index, mark_set

LEFT, HELD, TOPPED, SEAT_SUITS = 6, 5, 4, SEATS * 4
FEATURES = Features(
    held=(4 * HELD, "How many cards I hold in each suit. Like each count here, it is one flag for each number from 0."),
    left=(4 * LEFT, "After the auction, how many cards of each suit others may hold."),
    up_card=(DECK, "The up-card, if another seat picked it up and has not played it."),
    seconds=(DECK, "My cards that just one unseen card of their suit tops."),
    trick_number=(TRICKS, "How many tricks are over."),
    topped=(TOPPED, "How many unseen cards of its suit top the card that is winning this trick."),
    led_by=(SEAT_SUITS, "The suits that each seat has led."),
    thrown_by=(SEAT_SUITS, "The suits that each seat has played when it could not follow."),
    ducks=(DECK, "The cards that followed suit under an opponent's."),
)
AT = FEATURES.at


@inline
def encode(view: Row, out: Array) -> None:
    me = view.viewer & 3
    hand, hidden, seconds = view.hands[me], unseen(view, me), 0
    for suit in range(4):
        mark_count(out, AT.held + suit * HELD, count(hand & SUIT_CARDS[suit]), HELD)
    if view.phase == AUCTION:
        return
    for suit in range(4):
        left = hidden & SUIT_CARDS[suit]
        under = below(max(highest(left), 0)) & SUIT_CARDS[suit]
        seconds |= hand & under & above(highest(left & under))
        mark_count(out, AT.left + suit * LEFT, count(left), LEFT)
    mark_set(out, AT.seconds, seconds, DECK)
    mark_set(out, AT.up_card, hidden & 1 << up_slot(view), DECK)
    if view.phase == PLAY:
        mark_count(out, AT.trick_number, view.trick, TRICKS)
        _encode_occasions(view, out)
    if has_led(view):
        best = view.table[view.winner]
        mark_count(out, AT.topped, count(hidden & SAME_SUIT[best] & above(best)), TOPPED)


@inline
def _encode_occasions(view: Row, out: Array) -> None:
    played = view.played[0] | view.played[1] | view.played[2] | view.played[3]
    led = thrown = ducks = lead = best = winner = 0
    trick = -1
    for turn in range(view.turn - count(played), view.turn):
        card = index(view.history[turn])
        seat = holder(view.played, card)
        suit = 1 << places_from(view.viewer, seat) * 4 + SUIT_OF[card]
        if trick < 0 or not has(view.tricks[trick], card):
            trick, led, lead, best, winner = trick + 1, led | suit, card, card, seat
        follows = has(SAME_SUIT[lead], card)
        thrown |= (not follows) * suit
        if has(beating(best), card):
            best, winner = card, seat
        ducks |= (follows & (team(seat) != team(winner))) << card
    mark_set(out, AT.led_by, led, SEAT_SUITS)
    mark_set(out, AT.thrown_by, thrown, SEAT_SUITS)
    mark_set(out, AT.ducks, ducks, DECK)
