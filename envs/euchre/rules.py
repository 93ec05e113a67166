"""The rules of Euchre.

24 cards and two rounds of bidding. Going alone is said together with the suit. The dealer takes an
ordered up-card even if he will sit out, and may discard any of his six. Under `defend_alone`, the
defenders then answer a loner in turn from his left.
"""

from offjack.envs.euchre.layout import (
    ALL_CARDS,
    CARD_IN,
    DECK,
    DEFENCE,
    DEFEND_ALONE,
    DISCARD,
    HAND_SIZE,
    NAME,
    NAME_ALONE,
    PASS,
    RANKING,
    RANKS,
    RULE,
    SLOT_OF,
    TRICKS,
    slots,
)
from offjack.envs.rows import AUCTION, DONE, HIDDEN, NO_CARD, PLAY, SEATS, Array, Row, holder, left_of, partner, team
from offjack.envs.tricks import TrickPlay, next_active
from offjack.runtime.native.bits import either, has
from offjack.runtime.native.jit import inline
from offjack.runtime.native.memory import index

SUIT_SIZE = len(RANKS)
_TRICKS = TrickPlay([RANKING])
barred_from, _BEATEN_BY = _TRICKS.barred, _TRICKS.beaten_by[0]
_legal_cards, _lead, _play_card, _lowest_equal_card = _TRICKS.legal, _TRICKS.begin, _TRICKS.play, _TRICKS.lowest_equal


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
    if row.phase == PLAY:
        return _legal_cards(row)
    if row.phase == AUCTION:
        return _legal_calls(row)
    return row.hands[index(row.seat)] if row.phase == DISCARD else 1 << PASS | 1 << DEFEND_ALONE


@inline
def step(row: Row, action: int) -> None:
    if row.phase == PLAY:
        _play_card(row, action)
        if row.trick == TRICKS:
            _score(row)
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
    return action if action >= PASS else _lowest_equal_card(view, unseen(view, view.seat), action)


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
    return _BEATEN_BY[card & 63]


@inline
def holding(row: Row, seat: int) -> int:
    cards = 0
    for slot in range(DECK):
        cards |= has(row.hands[seat], slot) << CARD_IN[row.anchor, slot]
    return cards


@inline
def _anchor_on(row: Row, suit: int) -> None:
    row.anchor = suit
    for seat in range(SEATS):
        row.hands[seat] = slots(row.dealt[seat], suit)


@inline
def _legal_calls(row: Row) -> int:
    suits = open_suits(row)
    calls = 1 << PASS | suits << NAME | suits << NAME_ALONE
    if row.rules[RULE.canadian_loner] and row.seat == partner(row.dealer):
        calls &= ~(1 << NAME)
    if row.rules[RULE.stick_the_dealer] and row.passes == 2 * SEATS - 1:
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
    if row.alone and row.rules[RULE.defend_alone]:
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
    _lead(row, next_active(row, row.maker if row.alone and row.rules[RULE.loner_lead] else row.dealer))


@inline
def _score(row: Row) -> None:
    points = makers_points(row, row.taken[team(row.maker)])
    row.points[team(row.maker + (points < 0))] = abs(points)
    row.phase = DONE


@inline
def makers_points(row: Row, tricks: int) -> int:
    """What the makers score with so many tricks or, negated, what the defenders score. More never pay less."""
    if tricks == TRICKS:
        return 4 if row.alone else 2
    if tricks >= 3:
        return 1
    lone_defender = row.sitting_out & ~(1 << partner(row.maker))
    return -4 if lone_defender else -2


@inline
def has_led(row: Row) -> bool:
    return (row.phase == PLAY) & (row.table[row.leader & 3] != NO_CARD)
