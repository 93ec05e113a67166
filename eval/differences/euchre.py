"""Euchre in its players' words."""

from offjack.agents.euchre import PLAYBOOK
from offjack.agents.rules.files import Condition
from offjack.envs.euchre.layout import DEFENCE, DISCARD, PASS, SAME_SUIT, TRUMPS
from offjack.envs.euchre.rules import unseen
from offjack.envs.rows import Row
from offjack.eval.differences.wording import Wording
from offjack.runtime.native.bits import above, has
from offjack.runtime.native.jit import inline

_RANKS = dict(enumerate(("9", "10", "jack", "queen", "king", "ace"), 9))
MOVES = ("a losing outside card", "a master outside trump", "a low trump", "the top trump left", "pass", "defend alone")


@inline
def move_kind(view: Row, action: int) -> int:
    if action >= PASS:
        return 4 if action == PASS else 5
    return 2 * has(TRUMPS, action) + (unseen(view, view.seat) & SAME_SUIT[action] & above(action) == 0)


def _needed(conditions: list[Condition]) -> list[Condition]:
    """In round one there is no choice of colour."""
    return [c for c in conditions if c.fact != "same_colour" or Condition("round", 1, 1) not in conditions]


def _say_kind(trumps: int, right_bower: int, outside_aces: int) -> str:
    """As the published guide writes it: J is the right bower, T another trump and A an outside ace."""
    return "J" * right_bower + "T" * (trumps - right_bower) + "A" * outside_aces or "nothing"


WORDING = Wording(
    playbook=PLAYBOOK,
    calls={"pass": "pass", "name": "name trump", "alone": "go alone"},
    auction={
        "round": ("round one", "round two"),
        "same_colour": ("naming the other colour", "naming the up-card's colour"),
        "jack_up": ("no jack up", "a jack up"),
        "up_rank": lambda low, high: f"up-card {_RANKS[low]}" + f" to {_RANKS[high]}" * (low != high),
    },
    holding={
        "trumps": "{} trump{s}",
        "right_bower": ("no right bower", "the right bower"),
        "left_bower": ("no left bower", "the left bower"),
        "ace": ("no ace of trump", "the ace of trump"),
        "king": ("no king of trump", "the king of trump"),
        "queen": ("no queen of trump", "the queen of trump"),
        "outside_aces": "{} outside ace{s}",
        "outside_kings": "{} outside king{s}",
        "voids": "{} void{s}",
    },
    situation=("round", "same_colour"),
    needed=_needed,
    kind=("trumps", "right_bower", "outside_aces"),
    say_kind=_say_kind,
    phases={DISCARD: "discarding", DEFENCE: "answering a loner"},
    moves=MOVES,
    move_kind=move_kind,
    trumps=TRUMPS,
)
