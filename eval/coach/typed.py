"""A position as players type it."""

import re

from offjack.agents.winning import win_table
from offjack.envs.actions import call_words
from offjack.envs.cards import SUIT_NAMES, SUITS, parse_cards, tidy
from offjack.envs.deals import LOWEST_SCORE, read_score
from offjack.envs.game import Game
from offjack.envs.rows import SEATS
from offjack.eval.records.record import Cards
from offjack.runtime.errors import InputError, quote, unknown

MAX_LENGTH = 500
_SEATS = (  # from the dealer
    "0|4|4th|four|fourth|last|d|dealer",
    "1|1st|one|first|eldest|eldest hand|left dealer|dealer left",
    "2|2nd|two|second|dealer partner|partner dealer|(across|opposite) dealer",
    "3|3rd|three|third|right dealer|dealer right",
)
_EUCHRE_CALLS = ("pass", "order", "next", *SUIT_NAMES, "alone", "defend")
_PITCH_CALLS = ("pass", *(f"bid {amount}" for amount in range(1, 11)), *SUIT_NAMES)
_SCORE = re.compile(r"(-?\d{1,4})(?:\s+|\s*(?:[-,:/]|to)\s*)(-?\d{1,4})")


def _tidy(text: object) -> str:
    if len(str(text)) > MAX_LENGTH:
        raise InputError(f"{quote(text)} is over {MAX_LENGTH} characters long: give one deal only")
    return tidy(str(text))


def cards(text: str, gaps: bool = False) -> Cards:
    """With `gaps`, a dash is the turn of a player who has no trump."""
    return tuple(parse_cards(_tidy(text), dashes=gaps))


def one_card(text: str | None) -> str | None:
    found = cards(text or "")
    if len(found) > 1:
        raise InputError(f"{quote(text)} is {len(found)} cards: give one")
    return found[0] if found else None


def seat(text: object) -> int:
    """Counted clockwise from the dealer, who is 0."""
    words = re.sub(
        r"(?<=dealer)'?s\b|seat|\b(the|of|to|from|on|in|position)\b|(?<=[a-z])[-_]", " ", _tidy(text)
    ).split()
    for place, names in enumerate(_SEATS):
        if re.fullmatch(names, " ".join(words)):
            return place
    raise unknown("seat", text, ("1", "2", "3", "dealer"))


def calls(text: str, up_card: str | None) -> tuple[str, ...]:
    """Euchre's `pass, p, order it up alone` or, with no up-card, Pitch's `4 pass bid five pass hearts`."""
    known, found = _EUCHRE_CALLS if up_card else _PITCH_CALLS, list[str]()
    up_suit = SUITS.find(up_card[-1]) if up_card else 0
    implied = {"order": SUIT_NAMES[up_suit], "next": SUIT_NAMES[up_suit ^ 1]}
    for word in call_words(_tidy(text)):
        if word not in known:
            raise unknown("call", word.removeprefix("bid "), known)
        call, previous = implied.get(word, word), found[-1] if found else "pass"
        if previous == "alone" and call in SUIT_NAMES:
            found[-1] = f"{call} alone"
        elif call == "alone" and previous != "pass":
            found[-1] += " alone"
        elif previous not in SUIT_NAMES or previous != call:  # `order up hearts` says the suit twice
            found.append(call)
    if "alone" in found[SEATS:]:
        raise InputError("in round two, alone needs its suit: write it as in 'hearts alone'")
    return tuple(f"{implied['order']} alone" if call == "alone" else call for call in found)


def kept(text: str) -> tuple[int, ...]:
    """Typed from the dealer's left, as the bids are; returned from the dealer."""
    words = [word.removeprefix("bid ") for word in call_words(_tidy(text))]
    counts = list(words[0]) if len(words) == 1 else words
    if len(counts) != SEATS or not all(re.fullmatch(r"[0-9]|10", count) for count in counts):
        raise InputError(f"kept cannot be {quote(text)}: give four counts from the dealer's left, as in '3 1 2 4'")
    return tuple(map(int, (counts[-1], *counts[:-1])))


def score(text: str, game: Game) -> tuple[int, int]:
    """Where scores never fall, as in Euchre, a dash between two numbers is no minus sign."""
    typed, can_fall = _tidy(text), win_table(game).lowest < 0
    found = _SCORE.fullmatch(typed if can_fall else re.sub(r"(?<=\d)\s+-", "-", typed))
    if not found:
        raise InputError(f"the score cannot be {quote(text)}: give yours and then theirs, as in 9-7")
    points = [int(number) for number in found.groups()]
    if min(points) < 0 and not can_fall:
        raise InputError(f"no score in {game.name} is below 0: give yours and then theirs, as in 9-7")
    limit = -LOWEST_SCORE if game.rules.get("bidder_goes_out") else game.target  # that game can pass its target
    return read_score(points, limit)
