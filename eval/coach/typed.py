"""A position as players type it."""

import re
import unicodedata

from offjack.envs.actions import parse_action
from offjack.envs.cards import SUIT_NAMES, SUITS, parse_card
from offjack.envs.deals import LOWEST_SCORE, read_score
from offjack.envs.game import Game
from offjack.envs.rows import SEATS
from offjack.eval.records.record import OUT, Cards
from offjack.runtime.errors import InputError, quote, unknown

MAX_LENGTH = 500
_CARD = re.compile(r"(?:10|[2-9tjqka])[csdh♣♠♦♥♧♤♢♡]|[bl]j")
_SEATS = {"1": 1, "2": 2, "3": 3, "4": 0, "0": 0, "first": 1, "second": 2, "third": 3, "dealer": 0, "d": 0}
_CALLS = ["pass", *SUIT_NAMES, *(f"bid {amount}" for amount in range(1, 11)), "order", "defend", "alone"]
_SCORE = re.compile(r"(-?\d{1,4})(?:\s+|\s*(?:[-,:/]|to)\s*)(-?\d{1,4})")
_ORDER = re.compile(r"\b(?:o|(?:order|pick)(?:s|ed)?(?: ?it)?(?: ?up)?|assists?)\b")


def _tidy(text: object) -> str:
    """In lower case, with the dashes and spaces of word processors made plain."""
    if len(str(text)) > MAX_LENGTH:
        raise InputError(f"{quote(text)} is over {MAX_LENGTH} characters long: give one deal only")
    plain = re.sub("[\ufe0e\ufe0f\ufeff\u200b]", "", unicodedata.normalize("NFKC", str(text)))
    return re.sub("[\u2010-\u2015\u2212]", "-", plain).strip().lower()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;/|.\[\]()'\"]+", text)


def cards(text: str, gaps: bool = False) -> Cards:
    """Cards with any separators, or none. With `gaps`, a dash is the turn of a player who has no trump."""
    found: list[str] = []
    for word in _words(_tidy(text)):
        if gaps and not word.strip(OUT):
            found += word
        else:
            run = _CARD.findall(word)
            found += map(parse_card, run if "".join(run) == word.replace("-", "") else [word])
    return tuple(found)


def one_card(text: str | None) -> str | None:
    found = cards(text or "")
    if len(found) > 1:
        raise InputError(f"{quote(text)} is {len(found)} cards: give one")
    return found[0] if found else None


def seat(text: object) -> int:
    """Counted clockwise from the dealer, who is 0."""
    word = re.sub(r"^(seat|the)\s*|(?<=\d)(st|nd|rd|th)$", "", _tidy(text))
    if word not in _SEATS:
        raise unknown("seat", text, ("1", "2", "3", "dealer"))
    return _SEATS[word]


def calls(text: str, up_card: str | None) -> tuple[str, ...]:
    """`pass, p, order alone`, or `4 pass bid 5 pass hearts`."""
    found: list[str] = []
    for word in _words(re.sub(r"\bbids?(?![a-z])", " ", _ORDER.sub("order", _tidy(text)))):
        call = _CALLS[parse_action(word, _CALLS)]
        if call == "alone" and found:
            found[-1] += " alone"
        elif call == "order" and up_card and up_card[-1] in SUITS:
            found.append(SUIT_NAMES[SUITS.index(up_card[-1])])
        else:
            found.append(call)
    return tuple(found)


def kept(text: str) -> tuple[int, ...]:
    """Typed from the dealer's left, as the bids are; returned from the dealer."""
    words = _words(_tidy(text).replace("-", " "))
    counts = list(words[0]) if len(words) == 1 else words
    if len(counts) != SEATS or not all(re.fullmatch(r"[0-9]|10", count) for count in counts):
        raise InputError(f"kept cannot be {quote(text)}: give four counts from the dealer's left, as in '3 1 2 4'")
    return tuple(map(int, (counts[-1], *counts[:-1])))


def score(text: str, game: Game) -> tuple[int, int]:
    found = _SCORE.fullmatch(_tidy(text))
    if not found:
        raise InputError(f"the score cannot be {quote(text)}: give yours and then theirs, as in 9-7")
    limit = -LOWEST_SCORE if game.rules.get("bidder_goes_out") else game.target  # that game can pass its target
    return read_score([int(points) for points in found.groups()], limit)
