"""The facts that Pitch's rule files can ask about. The holding is always that of the bidder's own suit."""

from collections.abc import Mapping
from functools import partial

from offjack.agents.playbook import NO_ACTION, SEAT, STUCK, Fact, card_fact, fact_places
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
from offjack.runtime.native.jit import inline
from offjack.runtime.options import Value

CALLS = {str(amount): f"bid {amount}" for amount in range(LOWEST_BID, HIGHEST_BID + 1)}
_LOWEST = 1 + len(CALLS)  # the place of "lowest" among the playbook's bids
_AMOUNT = LOWEST_BID - 1  # plus the place of a call


def _say_bid(whose: str, nobody: str, low: int, high: int) -> str:
    if high < LOWEST_BID:
        return nobody
    if low == 0:
        return f"{whose} is not above {high}"
    low = max(low, LOWEST_BID)
    return f"{whose} is {low}" + ("" if low == high else " or more" if high == HIGHEST_BID else f" to {high}")


def _bid_fact(meaning: str, whose: str, nobody: str) -> Fact:
    return Fact(meaning, HIGHEST_BID, words=partial(_say_bid, whose, nobody))


AUCTION_FACTS = {
    "seat": SEAT,
    "dealer": Fact("You are the dealer."),
    "stuck": STUCK,
    "opponent_bid": _bid_fact(
        "The standing bid if it is an opponent's, or else 0.", "an opponent's bid", "no opponent holds the bid"
    ),
    "partner_bid": _bid_fact(
        "The standing bid if it is your partner's, or else 0.", "partner's bid", "partner does not hold the bid"
    ),
    "standing_bid": _bid_fact("The highest bid so far, or 0.", "the standing bid", "no bid yet"),
}
HOLDING_FACTS = {
    "trumps": Fact("How many trumps you hold, the off-jack and jokers included.", 10, words="{} trump{s}"),
    "ace": card_fact("You hold the ace.", "ace", "for the ace"),
    "tops": Fact("How many of the ace, king, queen, jack, off-jack and jokers you hold.", 7),
    "other_tops": Fact("How many of those you hold besides the ace.", 6, words="{} top{s} besides the ace"),
    "king": card_fact("You hold the king.", "king", "for the king"),
    "queen": card_fact("You hold the queen.", "queen", "for the queen"),
    "jack": card_fact("You hold the jack.", "jack", "for the jack"),
    "off_jack": card_fact("You hold the other jack of trump's colour.", "off-jack", "for the off-jack"),
    "jokers": Fact("How many jokers you hold.", 2, words="{} joker{s}", counted="for each joker"),
    "low_trumps": Fact(
        "How many trumps you hold from the 10 down.",
        9,
        counted="for each trump from the 10 down, even one that also counts by name",
    ),
    "ten": card_fact("You hold the 10.", "10"),
    "three": card_fact("You hold the 3.", "3", "for the 3"),
    "two": card_fact("You hold the 2.", "2", "for the 2"),
}
AT = fact_places(AUCTION_FACTS, HOLDING_FACTS)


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
    return BID + _AMOUNT + bid


@inline
def adjust(view: Row, bid: int) -> int:
    """A rule applies only if its bid may be made, but an opening is raised to the table's minimum."""
    least, standing = lowest_bid(view), standing_bid(view)
    amount = least if bid == _LOWEST else _AMOUNT + bid
    if not standing:
        amount = max(amount, least)
    if not least <= amount <= HIGHEST_BID:
        return NO_ACTION
    if least == standing and amount < HIGHEST_BID:  # a dealer who may match gains nothing by more, short of a 10
        amount = standing
    return amount - _AMOUNT


@inline
def decline(view: Row, options: int) -> int:
    return lowest(options)


def objection(bid: str, ranges: Mapping[str, tuple[int, int]], rules: Mapping[str, Value]) -> str | None:
    standing = max(ranges[fact][0] for fact in ("standing_bid", "opponent_bid", "partner_bid"))
    matches = rules["dealer_matches"] in (("top_bid", "any") if standing == HIGHEST_BID else ("any",))
    if bid.isdigit() and int(bid) < (standing if matches else standing + 1):
        return f"{bid} cannot be bid over a standing {standing}: bid more, or change the conditions"
    return None
