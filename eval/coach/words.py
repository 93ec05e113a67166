"""Moves and cards as players say them."""

from offjack.envs.cards import SUIT_NAMES, SUITS
from offjack.envs.rows import AUCTION, SEATS

_RANKS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_JOKERS = {"BJ": "the big joker", "LJ": "the little joker"}
_GERUNDS = {"order": "ordering", "pick": "picking", "turn": "turning", "bid": "bidding", "name": "naming"}


def say_card(card: str) -> str:
    return _JOKERS.get(card) or f"the {_RANKS.get(card[0], card[0])} of {SUIT_NAMES[SUITS.index(card[1])]}"


def say_move(game: str, move: str, turn: int, phase: int) -> str:
    """`order it up alone` for `hearts alone` in Euchre's first round, and so on."""
    if move.isupper():
        return say_card(move)
    suit, *alone = move.split()
    if game != "euchre" or phase != AUCTION:
        return f"name {move}" if move in SUIT_NAMES else move
    if move == "pass":
        return "turn it down" if turn == SEATS - 1 else move
    call = f"call {suit}" if turn >= SEATS else "pick it up" if turn == SEATS - 1 else "order it up"
    return " ".join([call, *alone])


def as_subject(words: str) -> str:
    """`ordering it up` for `order it up`. A card stays as it is."""
    verb, space, rest = words.partition(" ")
    return words if verb == "the" else _GERUNDS.get(verb, f"{verb}ing") + space + rest


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def percent(share: float) -> str:
    """Never 0% or 100% for what is only rare or likely."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
