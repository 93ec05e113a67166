"""The facts that Pitch's rule files can ask about. The holding is always that of the bidder's own suit."""

from collections.abc import Mapping

from offjack.agents.playbook import NO_ACTION, Fact
from offjack.envs.pitch.layout import (
    ACE,
    BID,
    BIG_JOKER,
    HIGHEST_BID,
    JACK,
    KING,
    LITTLE_JOKER,
    LOWEST_BID,
    OFF_JACK,
    QUEEN,
    TEN,
    THREE,
    TOPS,
    TWO,
)
from offjack.envs.pitch.rules import is_stuck, lowest_bid, standing_bid
from offjack.envs.rows import Array, Row, partner
from offjack.runtime.native.bits import count, has, lowest
from offjack.runtime.native.jit import constants, inline

BIDS = ("pass", *map(str, range(LOWEST_BID, HIGHEST_BID + 1)), "lowest")
_LOWEST = BIDS.index("lowest")

FACTS = {
    "standing_bid": Fact("The highest bid so far, or 0.", HIGHEST_BID),
    "opponent_bid": Fact("The standing bid if it is an opponent's, or else 0.", HIGHEST_BID),
    "partner_bid": Fact("The standing bid if it is your partner's, or else 0.", HIGHEST_BID),
    "seat": Fact("1, 2 or 3 from the dealer's left, and 4 for the dealer.", 4, 1),
    "dealer": Fact("You are the dealer."),
    "stuck": Fact("You may not pass."),
    "trumps": Fact("How many trumps you hold, the off-jack and jokers included.", 10),
    "tops": Fact("How many of the ace, king, queen, jack, off-jack and jokers you hold.", 7),
    "other_tops": Fact("How many of those you hold besides the ace.", 6),
    "low_trumps": Fact("How many trumps you hold from the 10 down.", 9),
    "ace": Fact("You hold the ace."),
    "king": Fact("You hold the king."),
    "queen": Fact("You hold the queen."),
    "jack": Fact("You hold the jack."),
    "off_jack": Fact("You hold the other jack of trump's colour."),
    "jokers": Fact("How many jokers you hold.", 2),
    "ten": Fact("You hold the 10."),
    "three": Fact("You hold the 3."),
    "two": Fact("You hold the 2."),
}
AT = constants({name: place for place, name in enumerate(FACTS)})


@inline
def suits(view: Row) -> int:
    return 0b0001


@inline
def read_facts(view: Row, suit: int, out: Array) -> None:
    hand, standing = view.hands[view.seat], standing_bid(view)
    out[AT.standing_bid] = standing
    out[AT.partner_bid] = standing * (view.maker == partner(view.seat))
    out[AT.opponent_bid] = standing - out[AT.partner_bid]
    out[AT.seat] = view.turn + 1
    out[AT.dealer] = view.seat == view.dealer
    out[AT.stuck] = is_stuck(view)
    out[AT.trumps] = count(hand)
    out[AT.tops] = count(hand & TOPS)
    out[AT.other_tops] = count(hand & TOPS) - has(hand, ACE)
    out[AT.low_trumps] = count(hand & ~TOPS)
    out[AT.ace] = has(hand, ACE)
    out[AT.king] = has(hand, KING)
    out[AT.queen] = has(hand, QUEEN)
    out[AT.jack] = has(hand, JACK)
    out[AT.off_jack] = has(hand, OFF_JACK)
    out[AT.jokers] = has(hand, BIG_JOKER) + has(hand, LITTLE_JOKER)
    out[AT.ten] = has(hand, TEN)
    out[AT.three] = has(hand, THREE)
    out[AT.two] = has(hand, TWO)


@inline
def bid_action(view: Row, suit: int, bid: int) -> int:
    """A bid that does not top the standing one does not apply. An opening is raised to the table's minimum."""
    amount = lowest_bid(view) if bid == _LOWEST else LOWEST_BID + bid - 1
    return BID + max(amount, lowest_bid(view)) if standing_bid(view) < amount <= HIGHEST_BID else NO_ACTION


@inline
def decline(view: Row, options: int) -> int:
    return lowest(options)


def objection(bid: str, ranges: Mapping[str, tuple[int, int]]) -> str | None:
    standing = max(ranges[fact][0] for fact in ("standing_bid", "opponent_bid", "partner_bid"))
    if bid.isdigit() and int(bid) <= standing:
        return f"{bid} cannot be bid over a standing {standing}: bid more, or change the conditions"
    return None
