"""A third game, with no change to the package: whist in miniature.

Twelve cards in three suits, three each. The dealer's left names trump and leads. Follow suit if you can.
Each trick is a point. Given these rules, the game gets an env, the search, training and `compare`.
"""

import tempfile

from pettingzoo.test import api_test

from offjack.agents import Search
from offjack.envs.kit import (
    AUCTION,
    DONE,
    PLAY,
    SEATS,
    Array,
    Engine,
    Features,
    Row,
    above,
    clear_table,
    count,
    fork,
    has,
    inline,
    left_of,
    lowest,
    mark_seat,
    mark_set,
    pick_several,
    row_type,
    team,
    wrapped_env,
)
from offjack.eval import compare
from offjack.train import train

CARDS = tuple(rank + suit for suit in "CSD" for rank in "JQKA")
SUITS = ("clubs", "spades", "diamonds")
DECK, HAND, SUIT_SIZE = len(CARDS), 3, 4
NAME = DECK  # the first action that names a suit

ROW = row_type(
    turns=1 + DECK, played=("i4", SEATS), lacks=("i4", SEATS), trick=("i4", 0), winner=("i1", 0), taken=("i1", 2)
)
FEATURES = Features(
    version=1,
    hand=(DECK, "My cards."),
    trick=(DECK, "The cards in this trick."),
    played=(SEATS * DECK, "The cards that each seat has played, clockwise from me."),
    trump=(len(SUITS), "The trump suit."),
    winning=(SEATS, "Whose card is winning."),
)
AT = FEATURES.at


@inline
def suit_cards(suit: int) -> int:
    return 0b1111 << suit * SUIT_SIZE


@inline
def start(row: Row, deck: Array) -> None:
    for place in range(DECK):
        row.hands[place // HAND] |= 1 << deck[place]


@inline
def legal(row: Row) -> int:
    if row.phase == AUCTION:
        return 0b111 << NAME
    hand = row.hands[row.seat]
    following = hand & suit_cards(row.table[row.leader] // SUIT_SIZE) if row.trick else 0
    return following if following else hand


@inline
def step(row: Row, action: int) -> None:
    seat = row.seat
    if row.phase == AUCTION:
        row.phase, row.trump, row.bid = PLAY, action - NAME, action
        row.maker = row.leader = row.winner = seat
        return
    row.hands[seat] ^= 1 << action
    row.played[seat] |= 1 << action
    row.trick |= 1 << action
    row.table[seat] = action
    led, best = suit_cards(row.table[row.leader] // SUIT_SIZE), row.table[row.winner]
    if not has(led, action):
        row.lacks[seat] |= led
    same_suit = suit_cards(best // SUIT_SIZE)
    if has(same_suit & above(best) | suit_cards(row.trump) & ~same_suit, action):
        row.winner = seat
    row.seat = left_of(seat)
    if row.seat == row.leader:
        row.taken[team(row.winner)] += 1
        row.seat = row.leader = row.winner
        row.trick = 0
        clear_table(row)
        if row.turn > DECK:
            row.phase, row.points[0], row.points[1] = DONE, row.taken[0], row.taken[1]


@inline
def hide(view: Row) -> None:
    """Nothing is secret but the hands."""


@inline
def encode(view: Row, out: Array) -> None:
    mark_set(out, AT.hand, view.hands[view.viewer], DECK)
    mark_set(out, AT.trick, view.trick, DECK)
    for places in range(SEATS):
        mark_set(out, AT.played + places * DECK, view.played[left_of(view.viewer, places)], DECK)
    if view.phase != AUCTION:
        out[AT.trump + view.trump] = 1
        mark_seat(out, AT.winning, view.viewer, view.winner)


@inline
def try_dealing(view: Row, deck: Array, key: int) -> bool:
    pool = (1 << DECK) - 1 - view.hands[view.viewer] - view.played[0] - view.played[1] - view.played[2] - view.played[3]
    for seat in range(SEATS):
        known = view.hands[seat] | view.played[seat]
        guessed = pick_several(fork(key, seat), pool, HAND - count(known))
        if guessed & view.lacks[seat]:
            return False
        pool, cards = pool ^ guessed, known | guessed
        for place in range(HAND):
            deck[seat * HAND + place] = lowest(cards)
            cards &= cards - 1
    return True


@inline
def sample(view: Row, decks: Array, histories: Array, key: int) -> None:
    for deck in decks:
        key = fork(key, -2)
        while not try_dealing(view, deck, key):
            key = fork(key, -2)


@inline
def lowest_equal(view: Row, action: int) -> int:
    return action


WHIST = Engine(
    name="whist",
    row=ROW,
    cards=CARDS,
    hand_size=lambda _: HAND,
    actions=CARDS + SUITS,
    card_actions=DECK,
    features=FEATURES,
    target=7,
    max_reward=HAND,
    start=start,
    legal=legal,
    step=step,
    hide=hide,
    encode=encode,
    sample=sample,
    lowest_equal=lowest_equal,
    action_names=lambda _: [*CARDS, *SUITS],
    hand_names=lambda row, seat: [name for card, name in enumerate(CARDS) if has(row["hands"][seat], card)],
    describe=lambda row: {"tricks": "{}-{}".format(*row["taken"])},
)

if __name__ == "__main__":
    api_test(wrapped_env(WHIST), num_cycles=100)
    with tempfile.TemporaryDirectory() as folder:
        network = train(WHIST, "play", folder, {"updates": 40, "warm_up": 0, "hidden": [64], "minibatch": 512})
        for name, agent in (("the network", network), ("the search", Search(WHIST, network, samples=16, inference=2))):
            result = compare(WHIST, agent, "random", play="own", deals=300)
            print(f"{name} against random: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")
