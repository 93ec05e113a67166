"""Skill or luck? The answer comes from the points that the player's choices cost, which hold no luck."""

from collections.abc import Sequence
from typing import NamedTuple

from offjack.app.table.sitting import YOU, Sitting
from offjack.app.table.store import Json

SLIGHT = 0.5  # points lost in a whole game
MOSTLY, PARTLY = 1 / 2, 1 / 5  # of the points by which a game was lost


class Conclusion(NamedTuple):
    text: str
    blame: str | None = None
    """For a game lost or being lost: `play`, `both` or `cards`."""


def conclude(sitting: Sitting, hands: Sequence[Json], total: Json) -> Conclusion:
    """`total` is the row at the foot of the report's table: the points `lost`, their margin, and the `mistakes`."""
    (ours, theirs), lost = sitting.score, total["lost"]
    faultless = not total["mistakes"] and lost <= max(total["measured"], SLIGHT)
    start = f"{_standing(sitting)} Your choices cost {lost:.1f} points"
    luck = "the cards" if sitting.saved.partner == sitting.saved.opponents else "the cards and the other players"
    if sitting.winner == YOU or (sitting.winner is None and ours >= theirs):
        if faultless:
            return Conclusion(f"{start}, with no clear mistake: you made the most of your cards.")
        return Conclusion(f"{start}, so there was more in your cards than you made of them.")
    if faultless:
        return Conclusion(f"{start}, with no clear mistake. So it was {luck}, not your play.", "cards")
    if ours >= theirs:
        last = f"{start}. You were not behind on points, so the last hand decided it"
        if hands[-1]["mistakes"]:
            return Conclusion(f"{last}, and there you made a mistake. So your play is to blame.", "play")
        return Conclusion(f"{last}, and there you made no clear mistake. So it was mostly {luck}.", "cards")
    gap = theirs - ours
    if lost >= gap:
        return Conclusion(f"{start}, enough to close the gap of {gap}. So it was your play.", "play")
    share = f"{start}, against a gap of {gap}. So it was"
    if lost >= MOSTLY * gap:
        return Conclusion(f"{share} mostly your play.", "play")
    if lost >= PARTLY * gap:
        return Conclusion(f"{share} partly your play, and partly {luck}.", "both")
    return Conclusion(f"{share} mostly {luck}.", "cards")


def _standing(sitting: Sitting) -> str:
    ours, theirs = sitting.score
    if sitting.winner is not None:
        return f"You {'won' if sitting.winner == YOU else 'lost'}, {ours} to {theirs}."
    return f"You are {'level' if ours == theirs else 'ahead' if ours > theirs else 'behind'}, {ours} to {theirs}."
