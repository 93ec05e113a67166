"""A playbook for the whist of `third_game.py`. With it, the game gets rule files, `diff`, studies and a card; and
with its words too, advice, records, reviews and the table:

offjack card examples/third_game_playbook.py:WHIST
offjack diff examples/third_game_playbook.py:WHIST card longest
offjack advise examples/third_game_playbook.py:WHIST --hand "Ac Kc Js" --seat 1
offjack table --game examples/third_game_playbook.py:WHIST
"""

from dataclasses import replace
from pathlib import Path

import third_game
from third_game import NAME, SUIT_SIZE, SUITS
from third_game_words import WORDS

from offjack.agents.kit import SEAT, STUCK, CardPlan, Fact, Playbook, card_fact, fact_places
from offjack.envs.kit import Array, Row, count, has, highest, inline, lowest

KING, ACE = 2, 3
ACES = sum(1 << suit * SUIT_SIZE + ACE for suit in range(len(SUITS)))

AUCTION = {"seat": SEAT, "stuck": STUCK}
HOLDING = {
    "trumps": Fact("How many trumps you hold.", 3, words="{} trump{s}", counted="for each trump"),
    "ace": card_fact("You hold the ace of trump.", "ace of trump", counted="more for its ace"),
    "king": card_fact("You hold the king of trump.", "king of trump", counted="more for its king"),
}
AT = fact_places(AUCTION, HOLDING)


@inline
def suit_cards(suit: int) -> int:
    return 0b1111 << suit * SUIT_SIZE


@inline
def read_facts(view: Row, suit: int, out: Array) -> None:
    trumps = view.hands[view.seat] & suit_cards(suit)
    out[AT.seat], out[AT.stuck] = 1, True  # the first seat must name trump
    out[AT.trumps] = count(trumps)
    out[AT.ace] = has(trumps, suit * SUIT_SIZE + ACE)
    out[AT.king] = has(trumps, suit * SUIT_SIZE + KING)


@inline
def suits(view: Row) -> int:
    return 0b111


@inline
def bid_action(view: Row, suit: int, bid: int) -> int:
    return NAME + suit


@inline
def decline(view: Row, options: int) -> int:
    return lowest(options)


@inline
def play(view: Row, options: int, styles: Array) -> int:
    """An ace, or else the highest trump, or else a low card."""
    if options & ACES:
        return lowest(options & ACES)
    trumps = options & suit_cards(view.trump)
    return highest(trumps) if trumps else lowest(options)


BEST_COUNT = {"name": "best", "says": "Name the suit with the best count.", "when": ["points >= -50"], "bid": "name"}
PLAYBOOK = Playbook(
    folder=Path(__file__).with_name("third_game_rules"),
    published="longest",
    auction=AUCTION,
    holding=HOLDING,
    read_facts=read_facts,
    suits=suits,
    calls={"name": "name trump"},
    bid_action=bid_action,
    decline=decline,
    play=play,
    hand_kind=("trumps", "ace"),
    card=CardPlan(first_rules=[BEST_COUNT], choosing=lambda _: "Of equals, name any."),
)
WHIST = replace(third_game.WHIST, playbook=PLAYBOOK, words=WORDS)
