"""The versions of the observation. Each begins with the whole of the one before, so a network can be widened.

Encoding 1 is what a game's `encode` writes. Encoding 2 adds the house rules.
"""

from functools import lru_cache

import numpy as np

from offjack.envs.engine import Engine
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import whole_number
from offjack.runtime.native.jit import kernel
from offjack.runtime.options import spell_pairs

NEWEST_ENCODING = 2


class Encoding:
    """`added` describes each feature after those of encoding 1."""

    def __init__(self, engine: Engine, version: int) -> None:
        self.version = whole_number("encoding", version, 1, NEWEST_ENCODING)
        self.added: list[str] = []
        # For each house rule and choice, its feature; 0 for a default, which has none.
        most = max((len(rule.choices) for rule in engine.house_rules), default=0)
        columns = np.zeros((len(engine.house_rules), most), np.int64)
        if version >= 2:
            for place, rule in enumerate(engine.house_rules):
                for code, choice in enumerate(rule.choices):
                    if choice != rule.default:
                        columns[place, code] = engine.features.size + len(self.added)
                        self.added.append(f"Whether `{spell_pairs({rule.name: choice})}`.")
            self.added.append(f"The target over {engine.target}, at most 4; 0 in a single hand.")
        self.size = engine.features.size + len(self.added)
        self.layout = engine.features.size, self.size, columns, engine.target
        """The last arguments of `mark_rules`."""

    def finish(self, rows: Rows, which: Array, observations: Array) -> None:
        """Write the features that follow encoding 1."""
        if self.added:
            mark_rules(rows, which, observations, *self.layout)


@kernel
def mark_rules(rows: Rows, which: Array, out: Array, first: int, end: int, columns: Array, usual_target: int) -> None:
    for i, place in enumerate(which):
        for feature in range(first, end):
            out[i, feature] = 0
        for rule in range(columns.shape[0]):
            column = columns[rule, rows[place].rules[rule]]
            if column:
                out[i, column] = 1
        out[i, end - 1] = min(rows[place].target / usual_target, 4.0)


encoding_of = lru_cache(maxsize=None, typed=True)(Encoding)
