"""The kinds of Euchre player that a population is drawn from."""

import numpy as np

from offjack.agents.euchre import PLAYBOOK
from offjack.agents.population.sketch import Line, Sketch
from offjack.envs.euchre.layout import RANK_OF, SAME_SUIT, TRUMPS
from offjack.envs.euchre.rules import beating, has_led, unseen
from offjack.envs.rows import Array, Row, team
from offjack.runtime.native.bits import above, below, count, has
from offjack.runtime.native.jit import inline

# Height, wins the trick so far, master, trump, and apt: a trump led by the makers, or else a last card of its suit.
HABITS: dict[str, list[list[float]]] = {
    "counter": [[0.3, 0, 1.5, -1, 1.5], [-2, 0, -0.5, -1, 0.3], [-2, 3.5, 0, -0.3, 0.3]],
    "grabber": [[3, 0, 1, 0, 0], [-1.5, 1, 0, -0.5, 0], [-1, 4, 1, 0, 0]],
    "miser": [[-1, 0, 1.5, -2.5, 0.5], [-3, 0, -1, -1.5, 0], [-3, 3, 0, -1.5, 0]],
}
_WEIGHTS = {
    "counter": {
        "trumps": (4, 6),
        "right_bower": (1, 5),
        "left_bower": (0, 3),
        "outside_aces": (1, 4),
        "voids": (0, 2),
        "up_to_partner": (0, 4),
        "up_to_opponent": (-4, 0),
    },
    "grabber": {"trumps": (5, 7), "voids": (1, 3), "up_to_partner": (3, 6)},
    "miser": {"trumps": (2, 3), "right_bower": (5, 7), "left_bower": (4, 5), "ace": (2, 3), "outside_aces": (2, 4)},
}
_SOUND_HAND = {"trumps": 2.7, "right_bower": 0.5, "left_bower": 0.4, "ace": 0.3, "outside_aces": 0.7, "voids": 0.6}
_CAUTION = {"counter": (0.8, 1.15), "grabber": (0.8, 1.0), "miser": (1.0, 1.25)}


@inline
def read_traits(view: Row, card: int, out: Array) -> None:
    trump, led = has(TRUMPS, card), has_led(view)
    out[0] = (6 + count(TRUMPS & below(card)) if trump else RANK_OF[card]) / 12
    out[1] = led and has(beating(view.table[view.winner]), card) != 0
    out[2] = not unseen(view, view.seat) & SAME_SUIT[card] & above(card)
    out[3] = trump
    if trump:
        out[4] = not led and team(view.maker) == team(view.seat)
    else:
        out[4] = count(view.hands[view.seat] & SAME_SUIT[card]) == 1


def draw_bidding(temper: str, rng: np.random.Generator) -> tuple[dict[str, int], list[Line]]:
    weights = {fact: int(rng.integers(low, high + 1)) for fact, (low, high) in _WEIGHTS[temper].items()}
    sound = sum(weight * _SOUND_HAND.get(fact, 0) for fact, weight in weights.items()) * rng.uniform(*_CAUTION[temper])
    first, second, alone = (round(sound * rng.uniform(*share)) for share in ((1, 1), (0.8, 1.05), (1.25, 1.6)))
    return weights, [
        ("stuck", 0, "name"),
        ("round = 1", first, "name"),
        ("round = 2", second, "name"),
        ("trumps", alone, "alone"),
    ]


SKETCH = Sketch(PLAYBOOK, read_traits, HABITS, draw_bidding)
