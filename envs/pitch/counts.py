"""The rest of Pitch's observation: what a player counts, and how each card came to be played."""

from offjack.envs.features import Features, mark_count, mark_seats
from offjack.envs.pitch.layout import FULL_HAND, HIGHEST_BID, SLOTS, points_in
from offjack.envs.pitch.rules import NAMING_TURN, points_at_stake, standing_bid, unseen
from offjack.envs.rows import NO_SUIT, SEATS, Array, Row, holder, left_of, places_from, team
from offjack.runtime.native.bits import above, below, count, has, highest
from offjack.runtime.native.jit import inline
from offjack.runtime.native.memory import index, mark_set

KEPT, OWED, POINTS, TOPPED = FULL_HAND + 1, 4, HIGHEST_BID + 1, 4
FEATURES = Features(
    unseen_count=(
        SLOTS,
        "How many trumps I have not seen. Like each count here, it is one flag for each number from 0.",
    ),
    unseen_points=(POINTS, "The points in them."),
    kept_count=(3 * KEPT, "How many trumps each other seat held before the draw."),
    owed=(3 * OWED, "How many of those it must still have."),
    to_make=(POINTS, "The points that the bidders still need."),
    to_set=(POINTS, "The points that the others still need to set them."),
    stake=(POINTS, "The points that go to this trick's winner so far."),
    decides=(2, "Whether those are enough to make the bid, and to set it."),
    topped=(TOPPED, "How many unseen trumps top the card that is winning this trick."),
    behind=(SEATS, "The seats that may yet play to this trick, after the one to act."),
    seconds=(SLOTS, "My trumps that just one unseen trump tops."),
    cheapest=(SLOTS, "My lowest trump that wins the trick so far."),
    leads=(SLOTS, "The cards that were led."),
    ducks=(SLOTS, "The cards played under an opponent's."),
    feeds=(SLOTS, "The cards played while partner's was winning."),
)
AT = FEATURES.at


@inline
def encode(view: Row, out: Array) -> None:
    if view.trump == NO_SUIT:
        return
    me = view.viewer & 3
    hand, hidden, trick = view.hands[me], unseen(view, me), view.tricks[index(view.trick)]
    mark_count(out, AT.unseen_count, count(hidden), SLOTS)
    mark_count(out, AT.unseen_points, points_in(hidden), POINTS)
    for other in range(3):
        seat = left_of(me, other + 1)
        mark_count(out, AT.kept_count + other * KEPT, view.kept[seat], KEPT)
        mark_count(out, AT.owed + other * OWED, view.kept[seat] - count(view.shown[seat]), OWED)

    bid, bidders, stake = standing_bid(view), team(view.maker), points_at_stake(view)
    to_make, to_set = bid - view.taken[bidders], HIGHEST_BID + 1 - bid - view.taken[1 - bidders]
    mark_count(out, AT.to_make, to_make, POINTS)
    mark_count(out, AT.to_set, to_set, POINTS)
    mark_set(out, AT.decides, (0 < to_make <= stake) | (0 < to_set <= stake) << 1, 2)

    waiting = 0
    for places in range(places_from(view.leader, view.seat) + 1, SEATS):
        waiting |= 1 << left_of(view.leader, places)
    mark_seats(out, AT.behind, me, waiting & ~view.shown_out)
    top = highest(hidden)
    mark_set(out, AT.seconds, hand & below(max(top, 0)) & above(highest(hidden & below(max(top, 0)))), SLOTS)
    if trick:
        winners = hand & above(highest(trick))
        mark_count(out, AT.stake, stake, POINTS)
        mark_count(out, AT.topped, count(hidden & above(highest(trick))), TOPPED)
        mark_set(out, AT.cheapest, winners & -winners, SLOTS)
    _encode_occasions(view, out)


@inline
def _encode_occasions(view: Row, out: Array) -> None:
    leads = ducks = feeds = best = winner = 0
    trick = -1
    for turn in range(NAMING_TURN + 1 + count(view.buried), view.turn):
        card = index(view.history[turn])
        side = team(holder(view.shown, card))
        if trick < 0 or not has(view.tricks[trick], card):
            trick, leads, best, winner = trick + 1, leads | 1 << card, card, side
        feeds |= (side == winner and card != best) << card
        ducks |= (side != winner and card < best) << card
        if card > best:
            best, winner = card, side
    mark_set(out, AT.leads, leads, SLOTS)
    mark_set(out, AT.ducks, ducks, SLOTS)
    mark_set(out, AT.feeds, feeds, SLOTS)
