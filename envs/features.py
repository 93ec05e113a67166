"""Observations as sums of named parts, and the ways of filling a part."""

from itertools import accumulate

from offjack.envs.bits import add_eight
from offjack.envs.jit import constants, inline
from offjack.envs.rows import Array, Row, places_from, team


class Features:
    """The parts of an observation, in order, each with its width and meaning."""

    def __init__(self, version: int, **parts: tuple[int, str]) -> None:
        self.version = version
        self.parts = parts
        *starts, self.size = accumulate((width for width, _ in parts.values()), initial=0)
        self.at = constants(dict(zip(parts, starts, strict=True)))


def score_part(close: tuple[int, ...]) -> tuple[int, str]:
    """The part that `mark_score` fills."""
    return 1 + 2 * (1 + len(close)), (
        "All 0 in a single hand. In a game: 1; then for our team and for theirs, the points it still needs "
        f"as a share of the target (at most 2), and whether it needs at most {', '.join(map(str, close))}."
    )


@inline
def mark_cards(out: Array, at: int, cards: int, width: int, value: float = 1.0) -> None:
    """Add `value` at the place of each card of a set. `width` is a multiple of eight."""
    for start in range(0, width, 8):
        add_eight(out, at + start, cards >> start, value)


@inline
def mark_seat(out: Array, at: int, viewer: int, seat: int) -> None:
    """Mark a seat, counted clockwise from the viewer. NOBODY marks nothing."""
    out[at + places_from(viewer, seat)] = seat >= 0


@inline
def mark_count(out: Array, at: int, number: int, width: int) -> None:
    """Mark the first `number` places, so that near numbers look alike."""
    for place in range(width):
        out[at + place] = number > place


@inline
def mark_score(out: Array, at: int, view: Row, close: tuple[int, ...]) -> None:
    if view.target:
        out[at] = 1
        for side in range(2):
            start = at + 1 + side * (1 + len(close))
            needed = max(view.target - view.score[team(view.viewer + side)], 0)
            out[start] = min(needed / view.target, 2.0)
            for place in range(len(close)):
                out[start + 1 + place] = needed <= close[place]
