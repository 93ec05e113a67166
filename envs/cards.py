"""Card names, and reading them as people type them."""

import re
from collections.abc import Sequence

from offjack.runtime.errors import InputError, quote

SUITS = "CSDH"  # in this order `suit ^ 1` is the other suit of the same colour
SUIT_NAMES = ("clubs", "spades", "diamonds", "hearts")
SUIT_SYMBOLS = "♣♠♦♥"
JOKERS = ("LJ", "BJ")

_PLAIN = str.maketrans("♣♠♦♥♧♤♢♡", SUITS * 2, "\ufe0e\ufe0f\ufeff")
_CARD = re.compile(r"[2-9TJQKA][CSDH]|[BL]J")
_SEPARATORS = re.compile(r"[\s,;]+")


def parse_card(text: object) -> str:
    """The name of a typed card: `10h`, `th` and `T♥` all give `TH`."""
    name = text.translate(_PLAIN).strip().upper().replace("10", "T") if isinstance(text, str) else ""
    if not _CARD.fullmatch(name):
        raise InputError(f"{quote(text)} is not a card: write rank then suit, as in JC, 10h or 9♠")
    return name


def parse_cards(cards: str | Sequence[str]) -> list[str]:
    """The names in a list of typed cards, or in one string with spaces or commas between them."""
    if isinstance(cards, str):
        cards = [word for word in _SEPARATORS.split(cards.translate(_PLAIN)) if word]
    if not isinstance(cards, list | tuple):
        raise InputError(f"{quote(cards)} is not a list of cards: write it as in ['JC', '10h'] or 'JC 10h'")
    return [parse_card(card) for card in cards]
