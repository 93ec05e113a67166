"""Euchre's observation. Cards are by slot, and seats are counted clockwise from the viewer."""

from offjack.envs.bits import above, count, has, highest
from offjack.envs.euchre.layout import DECK, RANKS, SUIT_CARDS, SUIT_OF, TRICKS
from offjack.envs.euchre.rules import SUIT_SIZE, beating, has_led, turned_down, unseen_by, up_suit
from offjack.envs.features import Features, mark_cards, mark_count, mark_score, mark_seat, score_part
from offjack.envs.jit import inline
from offjack.envs.rows import DONE, SEATS, Array, Row, left_of, team

CLOSE = (1, 2, 3, 4)
FEATURES = Features(
    version=1,
    hand=(DECK, "The cards I hold."),
    unseen=(DECK, "The cards others may hold: not mine, played, turned down or discarded by me."),
    winners=(DECK, "My cards that beat the trick so far; with none led, those that no unseen card of their suit tops."),
    trick=(DECK, "The cards in this trick."),
    played=(3 * DECK, "The cards played by my left-hand opponent, my partner and my right-hand opponent."),
    played_in=(DECK, "For each card played, the number of its trick over 5."),
    phase=(DONE, "Auction, discard, answering a loner, play."),
    to_act=(SEATS, "Whose turn it is."),
    dealer=(SEATS, "Who dealt."),
    maker=(SEATS, "Who named trump. With the dealer and the round, this gives the whole auction."),
    sitting_out=(SEATS, "Whose partner is playing alone."),
    turned_down=(1, "Whether the first round was passed out."),
    up_rank=(len(RANKS), "The up-card's rank, 9 to ace."),
    up_suit=(4, "The up-card's suit: trump, next, first or second cross suit."),
    leader=(SEATS, "Who led this trick."),
    winning=(SEATS, "Whose card is winning it."),
    led=(4, "The suit led."),
    voids=(3 * 4, "For each other seat, the suits that it has failed to follow."),
    lengths=(4, "How many cards I hold in each suit, over 3."),
    my_voids=(4, "The suits in which I hold nothing."),
    masters=(4, "The suits in which I hold the highest card still out."),
    taken=(2 * 3, "Whether our team, then theirs, has at least one, two and three tricks."),
    score=score_part(CLOSE),
)
AT = FEATURES.at


@inline
def encode(view: Row, out: Array) -> None:
    me = view.viewer
    hand, unseen = view.hands[me], unseen_by(view, me)
    winners = 0
    for suit in range(4):
        held = hand & SUIT_CARDS[suit]
        masters = held & above(highest(unseen & SUIT_CARDS[suit]))
        winners |= masters
        out[AT.lengths + suit] = count(held) / 3
        out[AT.my_voids + suit] = held == 0
        out[AT.masters + suit] = masters != 0
    if has_led(view):
        winners = hand & beating(view.table[view.winner])
        out[AT.led + SUIT_OF[view.table[view.leader]]] = 1
        mark_seat(out, AT.winning, me, view.winner)

    mark_cards(out, AT.hand, hand, DECK)
    mark_cards(out, AT.unseen, unseen, DECK)
    mark_cards(out, AT.winners, winners, DECK)
    mark_cards(out, AT.trick, view.tricks[view.trick], DECK)
    for trick in range(TRICKS):
        mark_cards(out, AT.played_in, view.tricks[trick], DECK, (trick + 1) / TRICKS)
    for other in range(3):
        seat = left_of(me, other + 1)
        mark_cards(out, AT.played + other * DECK, view.played[seat], DECK)
        for suit in range(4):
            out[AT.voids + other * 4 + suit] = has(view.voids[seat], suit)

    if view.phase != DONE:
        out[AT.phase + view.phase] = 1
        mark_seat(out, AT.to_act, me, view.seat)
    mark_seat(out, AT.dealer, me, view.dealer)
    mark_seat(out, AT.maker, me, view.maker)
    mark_seat(out, AT.leader, me, view.leader)
    for places in range(SEATS):
        out[AT.sitting_out + places] = has(view.sitting_out, left_of(me, places))
    out[AT.turned_down] = turned_down(view)
    out[AT.up_rank + view.up_card % SUIT_SIZE] = 1
    out[AT.up_suit + (up_suit(view) ^ view.anchor)] = 1
    for side in range(2):
        mark_count(out, AT.taken + side * 3, view.taken[team(me + side)], 3)
    mark_score(out, AT.score, view, CLOSE)
