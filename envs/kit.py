"""All that the author of a new game needs, in one place. `docs/extending.md` is the guide."""

from offjack.envs.engine import Engine
from offjack.envs.faces.aec import wrapped_env
from offjack.envs.features import Features, mark_score, mark_seat, mark_seats, over, score_part
from offjack.envs.rng import fork, pick, pick_several, roll, shuffle
from offjack.envs.rows import (
    AUCTION,
    DONE,
    HIDDEN,
    NO_CARD,
    NO_SUIT,
    NOBODY,
    PLAY,
    SEATS,
    Array,
    Row,
    clear_table,
    left_of,
    partner,
    row_type,
    team,
)
from offjack.runtime.native.bits import above, below, count, has, highest, lowest
from offjack.runtime.native.jit import inline
from offjack.runtime.native.memory import mark_set
from offjack.runtime.options import Option

__all__ = [
    "AUCTION",
    "DONE",
    "HIDDEN",
    "NOBODY",
    "NO_CARD",
    "NO_SUIT",
    "PLAY",
    "SEATS",
    "Array",
    "Engine",
    "Features",
    "Option",
    "Row",
    "above",
    "below",
    "clear_table",
    "count",
    "fork",
    "has",
    "highest",
    "inline",
    "left_of",
    "lowest",
    "mark_score",
    "mark_seat",
    "mark_seats",
    "mark_set",
    "over",
    "partner",
    "pick",
    "pick_several",
    "roll",
    "row_type",
    "score_part",
    "shuffle",
    "team",
    "wrapped_env",
]
