"""The rules of Euchre.

24 cards and two rounds of bidding. Going alone is said together with the suit. The dealer takes an
ordered up-card even if he will sit out, and may discard any of his six. Under `defend_alone`, the
defenders then answer a loner in turn from his left.
"""

import numpy as np

from offjack.envs.euchre.layout import (
    ALL_CARDS,
    CANADIAN_LONER,
    DEFENCE,
    DEFEND_ALONE,
    DISCARD,
    HAND_SIZE,
    LEAD_LEFT_OF_LONER,
    MAY_DEFEND_ALONE,
    NAME,
    NAME_ALONE,
    PASS,
    RANKS,
    SAME_SUIT,
    SLOT_OF,
    STICK_THE_DEALER,
    SUIT_OF,
    TRICKS,
    TRUMPS,
    slots,
)
from offjack.envs.rows import (
    AUCTION,
    DONE,
    HIDDEN,
    NO_CARD,
    PLAY,
    SEATS,
    Array,
    Row,
    clear_table,
    holder,
    left_of,
    partner,
    team,
)
from offjack.runtime.native.bits import above, below, either, has, highest, lowest
from offjack.runtime.native.jit import inline
from offjack.runtime.native.memory import index

SUIT_SIZE = len(RANKS)
_FOLLOWS = np.pad(SAME_SUIT, (0, 256 - len(SAME_SUIT)))  # by `index`, so that NO_CARD has an entry too, with no cards
_NEXT_ACTIVE = np.array(
    [
        [min(range(SEATS), key=lambda other: (out >> other & 1, (other - seat - 1) % SEATS)) for seat in range(SEATS)]
        for out in range(1 << SEATS)
    ],
    np.uint8,
)
"""[the set of seats that sit out, seat]"""


@inline
def start(row: Row, deck: Array) -> None:
    for seat in range(SEATS):
        cards = 0
        for place in range(HAND_SIZE):
            cards |= 1 << deck[seat * HAND_SIZE + place]
        row.dealt[seat] = cards
    row.up_card = deck[SEATS * HAND_SIZE]
    _anchor_on(row, up_suit(row))


@inline
def legal(row: Row) -> int:
    hand = row.hands[index(row.seat)]
    if row.phase == PLAY:
        following = hand & _FOLLOWS[index(row.table[index(row.leader)])]
        return either(following, following, hand)
    if row.phase == AUCTION:
        return _legal_calls(row)
    return hand if row.phase == DISCARD else 1 << PASS | 1 << DEFEND_ALONE


@inline
def step(row: Row, action: int) -> None:
    if row.phase == PLAY:
        _play(row, action)
    elif row.phase == AUCTION:
        _call(row, action)
    elif row.phase == DISCARD:
        row.discard = 1 << action
        row.hands[row.dealer] ^= row.discard
        _face_the_maker(row)
    else:
        _defend(row, action)


@inline
def hide(view: Row) -> None:
    for places in range(1, SEATS):
        view.dealt[left_of(view.viewer, places)] = 0
    secret, turn = (view.discard != 0) & (view.viewer != view.dealer), index(discard_turn(view))
    view.discard, view.history[turn] = either(secret, 0, view.discard), either(secret, HIDDEN, view.history[turn])


@inline
def lowest_equal(view: Row, action: int) -> int:
    if action >= PASS:
        return action
    live = unseen(view, view.seat) | view.tricks[view.trick]
    return lowest(view.hands[view.seat] & SAME_SUIT[action] & above(highest(live & below(action))))


@inline
def preferred(row: Row, action: int) -> int:
    """Nobody plays alone for four points when two win the game."""
    if action < NAME_ALONE or not row.target or row.score[team(row.seat)] + 2 < row.target:
        return action
    with_partner = PASS if action == DEFEND_ALONE else action - NAME_ALONE + NAME
    return with_partner if has(legal(row), with_partner) else action


@inline
def mover(view: Row, turn: int) -> int:
    if turn <= view.passes:
        return left_of(view.dealer, turn + 1)
    answer = turn - discard_turn(view) - (not turned_down(view))
    if answer < 0:
        return view.dealer
    if view.history[turn] >= PASS:
        return left_of(view.maker, 1 + 2 * answer)
    return holder(view.played, view.history[turn])


@inline
def up_suit(row: Row) -> int:
    return index(row.up_card) // SUIT_SIZE


@inline
def up_slot(row: Row) -> int:
    return SLOT_OF[index(row.anchor), index(row.up_card)]


@inline
def turned_down(row: Row) -> bool:
    return row.passes >= SEATS


@inline
def open_suits(row: Row) -> int:
    """The set of suits that may be named in this round, as seen from the up-card."""
    return 0b1110 if turned_down(row) else 0b0001


@inline
def discard_turn(row: Row) -> int:
    return row.passes + 1


@inline
def unseen(view: Row, seat: int) -> int:
    """The cards that other seats may hold, for all that `seat` can tell."""
    gone = view.hands[seat] | view.played[0] | view.played[1] | view.played[2] | view.played[3]
    gone |= either(seat == view.dealer, view.discard, 0) | turned_down(view) << up_slot(view)
    return ALL_CARDS & ~gone


@inline
def beating(card: int) -> int:
    """The cards that would take the trick from `card`."""
    return (SAME_SUIT[card] | TRUMPS) & above(card)


@inline
def next_active(row: Row, seat: int) -> int:
    """The first seat left of `seat` that is not sitting out."""
    return _NEXT_ACTIVE[index(row.sitting_out), index(seat)]


@inline
def _anchor_on(row: Row, suit: int) -> None:
    row.anchor = suit
    for seat in range(SEATS):
        row.hands[seat] = slots(row.dealt[seat], suit)


@inline
def _legal_calls(row: Row) -> int:
    suits = open_suits(row)
    calls = 1 << PASS | suits << NAME | suits << NAME_ALONE
    if row.rules[CANADIAN_LONER] and row.seat == partner(row.dealer):
        calls &= ~(1 << NAME)
    if row.rules[STICK_THE_DEALER] and row.passes == 2 * SEATS - 1:
        calls &= ~(1 << PASS)
    return calls


@inline
def _call(row: Row, action: int) -> None:
    if action == PASS:
        row.passes += 1
        row.seat = left_of(row.seat)
        if row.passes == 2 * SEATS:
            row.phase = DONE
        return
    row.maker, row.bid, row.alone = row.seat, action, action >= NAME_ALONE
    row.trump = row.anchor ^ (action - NAME) % 4
    row.sitting_out = row.alone << partner(row.maker)
    if turned_down(row):
        _anchor_on(row, row.trump)
        _face_the_maker(row)
    else:
        row.hands[row.dealer] |= 1 << up_slot(row)
        row.phase, row.seat = DISCARD, row.dealer


@inline
def _face_the_maker(row: Row) -> None:
    if row.alone and row.rules[MAY_DEFEND_ALONE]:
        row.phase, row.seat = DEFENCE, left_of(row.maker)
    else:
        _begin_play(row)


@inline
def _defend(row: Row, action: int) -> None:
    if action == DEFEND_ALONE:
        row.sitting_out |= 1 << partner(row.seat)
    if action == PASS and row.seat == left_of(row.maker):
        row.seat = partner(row.seat)
    else:
        _begin_play(row)


@inline
def _begin_play(row: Row) -> None:
    row.phase = PLAY
    after = row.maker if row.alone and row.rules[LEAD_LEFT_OF_LONER] else row.dealer
    row.seat = row.leader = row.winner = next_active(row, after)


@inline
def _play(row: Row, card: int) -> None:
    seat, leader, trick, laid = index(row.seat), index(row.leader), index(row.trick), 1 << card
    following, earlier = next_active(row, seat), row.tricks[trick]
    row.hands[seat] ^= laid
    row.played[seat] |= laid
    row.tricks[trick] = earlier | laid
    row.table[seat] = card
    lead = index(row.table[leader])
    row.voids[seat] |= (laid & SAME_SUIT[lead] == 0) << SUIT_OF[lead]
    takers = SAME_SUIT[lead] | TRUMPS
    winner = either(laid & takers > earlier & takers, seat, row.winner)  # the greater set holds the highest card
    row.seat, row.winner = following, winner
    if following == leader:
        row.taken[team(winner)] += 1
        row.trick += 1
        row.seat = row.leader = winner
        clear_table(row)
        if row.trick == TRICKS:
            points = makers_points(row, row.taken[team(row.maker)])
            row.points[team(row.maker + (points < 0))] = abs(points)
            row.phase = DONE


@inline
def makers_points(row: Row, tricks: int) -> int:
    """What the makers score with so many tricks or, negated, what the defenders score."""
    if tricks == TRICKS:
        return 4 if row.alone else 2
    if tricks >= 3:
        return 1
    lone_defender = row.sitting_out & ~(1 << partner(row.maker))
    return -4 if lone_defender else -2


@inline
def has_led(row: Row) -> bool:
    return (row.phase == PLAY) & (row.table[row.leader & 3] != NO_CARD)
