"""The facts that Euchre's rule files can ask about, with their words, and the calls that they can make."""

from collections.abc import Mapping

from offjack.agents.playbook import SEAT, STUCK, Fact, card_fact, fact_places
from offjack.envs.euchre.calls import SUIT_SIZE, open_suits, turned_down, up_suit
from offjack.envs.euchre.layout import (
    ACE,
    DECK,
    DEFEND_ALONE,
    JACK,
    KING,
    LEFT_BOWER,
    NAME,
    NAME_ALONE,
    NEXT,
    OUTSIDE,
    OUTSIDE_ACES,
    OUTSIDE_KINGS,
    PASS,
    QUEEN,
    RIGHT_BOWER,
    SUIT_CARDS,
    TRUMPS,
    slots,
)
from offjack.envs.euchre.rules import legal
from offjack.envs.rows import AUCTION, Array, Row, left_of, partner, places_from, team
from offjack.runtime.native.bits import count, has
from offjack.runtime.native.jit import inline
from offjack.runtime.options import Value

CALLS = {"name": "name trump", "alone": "go alone"}
_NAMES, _DEFENDS = 1, 3  # places among the playbook's bids
_UP_RANKS = dict(enumerate(("9", "10", "jack", "queen", "king", "ace"), 9))


def _say_up_card(low: int, high: int) -> str:
    return f"up-card {_UP_RANKS[low]}" + (f" to {_UP_RANKS[high]}" if low != high else "")


AUCTION_FACTS = {
    "round": Fact("The round of bidding.", 2, 1, ("round one", "round two")),
    "seat": SEAT,
    "dealer": Fact("You are the dealer."),
    "stuck": STUCK,
    "same_colour": Fact(
        "The suit is of the up-card's colour.", words=("naming the other colour", "naming the up-card's colour")
    ),
    "jack_up": Fact("The up-card is a jack.", words=("no jack up", "a jack up")),
    "up_rank": Fact("The up-card's rank: 9, 10, and 11 to 14 for jack to ace.", 14, 9, _say_up_card),
    "up_to_partner": Fact("Your partner would take the up-card."),
    "up_to_opponent": Fact("An opponent would take the up-card."),
    "jack_to_partner": Fact("Your partner would take the up-card, and it is a jack."),
    "jack_to_opponent": Fact("An opponent would take the up-card, and it is a jack."),
}
HOLDING_FACTS = {
    "trumps": Fact("How many trumps you hold, the left bower included.", 6, 0, "{} trump{s}", "for each trump"),
    "right_bower": card_fact("You hold the jack of trump.", "right bower", "more for the right bower"),
    "other_trumps": Fact("How many trumps you hold besides the right bower.", 6),
    "left_bower": card_fact("You hold the other jack of trump's colour.", "left bower", "more for the left bower"),
    "ace": card_fact("You hold the ace of trump.", "ace of trump", "more for the ace of trump"),
    "king": card_fact("You hold the king of trump.", "king of trump"),
    "queen": card_fact("You hold the queen of trump.", "queen of trump"),
    "outside_aces": Fact("How many aces you hold outside trump.", 3, 0, "{} outside ace{s}", "for each outside ace"),
    "outside_kings": Fact(
        "How many kings you hold outside trump.", 3, 0, "{} outside king{s}", "for each outside king"
    ),
    "voids": Fact(
        "In how many of the three outside suits you hold nothing.", 3, 0, "{} void{s}", "for each outside suit you lack"
    ),
}
AT = fact_places(AUCTION_FACTS, HOLDING_FACTS)


@inline
def suits(view: Row) -> int:
    return open_suits(view) if view.phase == AUCTION else 1 << (view.trump ^ up_suit(view))


@inline
def _holding(view: Row, suit: int) -> int:
    """The hand as it would be with this suit as trump. In round one, the dealer counts the up-card."""
    if view.phase != AUCTION:
        return view.hands[view.seat]
    takes_up_card = view.seat == view.dealer and not turned_down(view)
    return slots(view.dealt[view.seat] | takes_up_card << view.up_card, up_suit(view) ^ suit)


@inline
def read_facts(view: Row, suit: int, out: Array) -> None:
    hand, first_round, jack_up = _holding(view, suit), not turned_down(view), view.up_card % SUIT_SIZE == JACK
    out[AT.round] = 2 - first_round
    out[AT.seat] = places_from(left_of(view.dealer), view.seat) + 1
    out[AT.dealer] = view.seat == view.dealer
    out[AT.stuck] = not has(legal(view), PASS)
    out[AT.same_colour] = suit <= NEXT
    out[AT.jack_up] = jack_up
    out[AT.up_rank] = 9 + view.up_card % SUIT_SIZE
    out[AT.up_to_partner] = first_round and view.seat == partner(view.dealer)
    out[AT.up_to_opponent] = first_round and team(view.seat) != team(view.dealer)
    out[AT.jack_to_partner] = out[AT.up_to_partner] * jack_up
    out[AT.jack_to_opponent] = out[AT.up_to_opponent] * jack_up
    out[AT.trumps] = count(hand & TRUMPS)
    out[AT.right_bower] = has(hand, RIGHT_BOWER)
    out[AT.other_trumps] = out[AT.trumps] - out[AT.right_bower]
    out[AT.left_bower] = has(hand, LEFT_BOWER)
    out[AT.ace] = has(hand, ACE)
    out[AT.king] = has(hand, KING)
    out[AT.queen] = has(hand, QUEEN)
    out[AT.outside_aces] = count(hand & OUTSIDE_ACES)
    out[AT.outside_kings] = count(hand & OUTSIDE_KINGS)
    out[AT.voids] = 0
    for outside in OUTSIDE:
        out[AT.voids] += hand & SUIT_CARDS[outside] == 0


@inline
def bid_action(view: Row, suit: int, bid: int) -> int:
    if bid == _DEFENDS:
        return DEFEND_ALONE
    return suit + (NAME if bid == _NAMES else NAME_ALONE)


@inline
def decline(view: Row, options: int) -> int:
    """A stuck dealer whom no rule helps names his longest suit, and of equals the highest."""
    if has(options, PASS):
        return PASS
    best = 0
    for suit in OUTSIDE:
        trumps = _holding(view, suit) & TRUMPS
        best = max(best, (count(trumps) << DECK | trumps) << 2 | 3 - suit)
    return NAME + 3 - (best & 3)


def objection(bid: str, ranges: Mapping[str, tuple[int, int]], rules: Mapping[str, Value]) -> str | None:
    if ranges["round"][1] == 1 and ranges["same_colour"][1] == 0:
        return "in round 1 only the up-card's suit can be named: change the round, or drop `not same_colour`"
    return None
