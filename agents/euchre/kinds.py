"""The kinds of hand and of play by which Euchre's reports are sorted."""

from offjack.agents.playbook import TRICK_MOMENTS, Condition, PlayKinds, trick_moment
from offjack.envs.euchre.layout import DISCARD, PASS, SAME_SUIT, TRUMPS
from offjack.envs.euchre.rules import unseen
from offjack.envs.rows import PLAY, Row, partner
from offjack.runtime.native.bits import above, count, has
from offjack.runtime.native.jit import inline

HAND_KIND = "trumps", "right_bower", "outside_aces"
LEGEND = "J is the right bower, T another trump and A an outside ace."
_DISCARDING, _ANSWERING = len(TRICK_MOMENTS), len(TRICK_MOMENTS) + 1


def say_hand_kind(trumps: int, right_bower: int, outside_aces: int) -> str:
    """As the published guide writes it."""
    return "J" * right_bower + "T" * (trumps - right_bower) + "A" * outside_aces or "nothing"


def tidy(conditions: list[Condition]) -> list[Condition]:
    """In round one there is no choice of colour."""
    return [c for c in conditions if c.fact != "same_colour" or Condition("round", 1, 1) not in conditions]


@inline
def _moment(view: Row) -> int:
    if view.phase != PLAY:
        return _DISCARDING if view.phase == DISCARD else _ANSWERING
    return trick_moment(view.tricks[view.trick] == 0, view.trick == 0, view.winner == partner(view.seat))


@inline
def _move(view: Row, action: int) -> int:
    if action >= PASS:
        return 4 if action == PASS else 5
    is_master = unseen(view, view.seat) & SAME_SUIT[action] & above(action) == 0
    return 2 * has(TRUMPS, action) + is_master


@inline
def _trumps_held(view: Row) -> int:
    return count(view.hands[view.seat] & TRUMPS)


PLAY_KINDS = PlayKinds(
    moments=(*TRICK_MOMENTS, "discarding", "answering a loner"),
    moment=_moment,
    moves=(
        "a losing outside card",
        "a master outside trump",
        "a low trump",
        "the top trump left",
        "pass",
        "defend alone",
    ),
    move=_move,
    trumps_held=_trumps_held,
)
