"""The facts that Euchre's rule files can ask about."""

from collections.abc import Mapping

from offjack.agents.playbook import Fact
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
from offjack.envs.euchre.rules import SUIT_SIZE, legal, open_suits, turned_down, up_suit
from offjack.envs.rows import AUCTION, Array, Row, left_of, partner, places_from, team
from offjack.runtime.native.bits import count, has
from offjack.runtime.native.jit import constants, inline

BIDS = ("pass", "name", "alone", "defend")
_NAMES, _DEFENDS = BIDS.index("name"), BIDS.index("defend")

FACTS = {
    "round": Fact("The round of bidding.", 2, 1),
    "seat": Fact("1, 2 or 3 from the dealer's left, and 4 for the dealer.", 4, 1),
    "dealer": Fact("You are the dealer."),
    "stuck": Fact("You may not pass."),
    "same_colour": Fact("The suit is of the up-card's colour."),
    "jack_up": Fact("The up-card is a jack."),
    "up_rank": Fact("The up-card's rank: 9, 10, and 11 to 14 for jack to ace.", 14, 9),
    "up_to_partner": Fact("Your partner would take the up-card."),
    "up_to_opponent": Fact("An opponent would take the up-card."),
    "jack_to_partner": Fact("Your partner would take the up-card, and it is a jack."),
    "jack_to_opponent": Fact("An opponent would take the up-card, and it is a jack."),
    "trumps": Fact("How many trumps you hold, the left bower included.", 6),
    "right_bower": Fact("You hold the jack of trump."),
    "other_trumps": Fact("How many trumps you hold besides the right bower.", 6),
    "left_bower": Fact("You hold the other jack of trump's colour."),
    "ace": Fact("You hold the ace of trump."),
    "king": Fact("You hold the king of trump."),
    "queen": Fact("You hold the queen of trump."),
    "outside_aces": Fact("How many aces you hold outside trump.", 3),
    "outside_kings": Fact("How many kings you hold outside trump.", 3),
    "voids": Fact("In how many of the three outside suits you hold nothing.", 3),
}
AT = constants({name: place for place, name in enumerate(FACTS)})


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


def objection(bid: str, ranges: Mapping[str, tuple[int, int]]) -> str | None:
    if ranges["round"][1] == 1 and ranges["same_colour"][1] == 0:
        return "in round 1 only the up-card's suit can be named: change the round, or drop `not same_colour`"
    return None
