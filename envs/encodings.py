"""The versions of the observation. Each begins with the whole of the one before, so a network can be widened.

Encoding 1 is what a game's `encode` writes. Encoding 2 adds the house rules, and then what its `encode_more` writes.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from offjack.envs.engine import Engine
from offjack.envs.kernels import kernels_of
from offjack.envs.rows import NOBODY, Array, Rows
from offjack.runtime.errors import whole_number
from offjack.runtime.native.jit import kernel
from offjack.runtime.native.memory import borrowed, copy_of
from offjack.runtime.options import spell_pairs

NEWEST_ENCODING = 2


class Encoding:
    def __init__(self, engine: Engine, version: int) -> None:
        self.engine, self.version = engine, whole_number("encoding", version, 1, NEWEST_ENCODING)
        self.size = engine.features.size + (len(rule_features(engine)) + engine.more_features.size) * (version > 1)

    def finish(self, rows: Rows, which: Array, observations: Array, seat: int = NOBODY) -> None:
        """Write the features that follow encoding 1, for `seat` or by default the seat to act."""
        if self.version > 1:
            observe_more(self.engine)(rows, which, seat, observations)


def rule_features(engine: Engine) -> list[str]:
    """The meaning of each feature that shows the house rules. A default has none."""
    choices = [spell_pairs({r.name: choice}) for r in engine.house_rules for choice in r.choices if choice != r.default]
    target = f"The target over {engine.target}, at most 4; 0 in a single hand."
    return [*(f"Whether `{choice}`." for choice in choices), target]


@cache
def observe_more(engine: Engine) -> Callable[[Rows, Array, int, Array], None]:
    conceal, encode_more, usual_target = kernels_of(engine).conceal, engine.encode_more, engine.target
    first, rules = engine.features.size, len(engine.house_rules)
    own = first + len(rule_features(engine))
    end = own + engine.more_features.size
    # For each house rule and choice, its feature. A default's is the target's, which is written last.
    columns, free = np.full((rules + 1, 128), own - 1, np.int16), iter(range(first, own))
    for place, rule in enumerate(engine.house_rules):
        for code, choice in enumerate(rule.choices):
            if choice != rule.default:
                columns[place, code] = next(free)

    def observe(rows: Rows, which: Array, viewer: int, observations: Array) -> None:
        observations = borrowed(observations)
        for i, place in enumerate(which):
            seen, out = copy_of(rows[place]), observations[i]
            conceal(seen, viewer)
            for feature in range(first, end):
                out[feature] = 0
            for rule in range(rules):
                out[columns[rule, seen.rules[rule]]] = 1
            out[own - 1] = min(seen.target / usual_target, 4.0)
            encode_more(seen, out[own:])

    return kernel(observe)


encoding_of = lru_cache(maxsize=None, typed=True)(Encoding)
