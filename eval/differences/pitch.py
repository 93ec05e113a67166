"""Pitch in its players' words."""

from functools import partial

from offjack.agents.pitch import PLAYBOOK
from offjack.agents.rules.files import Condition
from offjack.envs.pitch.layout import ALL_TRUMPS, BURYING, HIGHEST_BID, LOWEST_BID, NAME, NAMING, POINT_CARDS, THREE
from offjack.envs.pitch.rules import unseen
from offjack.envs.rows import Row
from offjack.eval.differences.wording import Wording
from offjack.runtime.native.bits import above, has
from offjack.runtime.native.jit import inline

MOVES = ("a card without points", "a one-point card", "the 3", "the top trump left", "the longest suit", "another suit")


@inline
def move_kind(view: Row, action: int) -> int:
    if action >= NAME:
        return 4 if action == NAME else 5
    if (unseen(view, view.seat) | view.tricks[view.trick]) & above(action) == 0:
        return 3
    return has(POINT_CARDS, action) + (action == THREE)


def _say_bid(whose: str, nobody: str, low: int, high: int) -> str:
    if high < LOWEST_BID:
        return nobody
    if low == 0:
        return f"{whose} is not above {high}"
    low = max(low, LOWEST_BID)
    return f"{whose} is {low}" + ("" if low == high else " or more" if high == HIGHEST_BID else f" to {high}")


def _needed(conditions: list[Condition]) -> list[Condition]:
    """A known standing bid is said once, with its holder."""
    bounds = {fact: (low, high) for fact, low, high in conditions}
    low, high = bounds.get("standing_bid", (0, HIGHEST_BID))
    if "partner_bid" not in bounds or (low == 0 < high):
        return conditions
    holder = "standing_bid" if high < LOWEST_BID else "partner_bid" if bounds["partner_bid"][0] else "opponent_bid"
    return [Condition(holder, low, high)] if low == high else conditions


def _say_kind(ace: int, other_tops: int, three: int) -> str:
    tops = f"{other_tops or 'no'}{' other' * ace} top{'s' * (other_tops != 1)}"
    return "ace, " * ace + tops + ", the 3" * three


WORDING = Wording(
    playbook=PLAYBOOK,
    calls={"pass": "pass"} | {str(bid): f"bid {bid}" for bid in range(LOWEST_BID, HIGHEST_BID + 1)},
    auction={
        "opponent_bid": partial(_say_bid, "an opponent's bid", "no opponent holds the bid"),
        "partner_bid": partial(_say_bid, "partner's bid", "partner does not hold the bid"),
        "standing_bid": partial(_say_bid, "the standing bid", "no bid yet"),
    },
    holding={
        "trumps": "{} trump{s}",
        "ace": ("no ace", "the ace"),
        "other_tops": "{} top{s} besides the ace",
        "king": ("no king", "the king"),
        "queen": ("no queen", "the queen"),
        "jack": ("no jack", "the jack"),
        "off_jack": ("no off-jack", "the off-jack"),
        "jokers": "{} joker{s}",
        "ten": ("no 10", "the 10"),
        "three": ("no 3", "the 3"),
        "two": ("no 2", "the 2"),
    },
    situation=("standing_bid", "partner_bid"),
    needed=_needed,
    kind=("ace", "other_tops", "three"),
    say_kind=_say_kind,
    phases={NAMING: "naming trump", BURYING: "burying"},
    moves=MOVES,
    move_kind=move_kind,
    trumps=ALL_TRUMPS,
)
