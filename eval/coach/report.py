"""A review as one HTML page that needs nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from offjack.envs.cards import JOKERS, SUIT_SYMBOLS, SUITS
from offjack.eval.coach.reasons import percent
from offjack.eval.coach.verdicts import MatchReview, Review, say_loss, say_total

_FACES = {"BJ": "Big joker", "LJ": "Little joker"}


def review_page(review: Review | MatchReview) -> str:
    pages = Environment(
        loader=PackageLoader("offjack.eval.coach"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["face"] = _face
    pages.filters["percent"], pages.filters["loss"], pages.filters["total"] = percent, say_loss, say_total
    match = review if isinstance(review, MatchReview) else None
    return pages.get_template("review.html").render(match=match, games=match.games if match else [review])


def _face(card: str) -> str:
    """`10♥` for `TH`."""
    return _FACES[card] if card in JOKERS else card[0].replace("T", "10") + SUIT_SYMBOLS[SUITS.index(card[1])]
