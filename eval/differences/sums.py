"""Boards' values added up by key, in a space that does not grow with the number of boards."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from offjack.envs.rows import Array
from offjack.eval.differences.splits import Splits
from offjack.eval.stats import Mean, rounded

EXAMPLES = 2
Key = tuple[int, ...]


@dataclass
class Sums:
    totals: dict[Key, Array] = field(default_factory=dict)
    """How many boards, the sum of their values, and of the squares."""
    examples: dict[Key, list[tuple[Splits, int]]] = field(default_factory=dict)
    """The earliest boards of each key, as places in a few splits."""

    @classmethod
    def of(cls, keys: Array, values: Array, splits: Splits) -> "Sums":
        """`keys` is int8[boards, 8]."""
        _, kinds, counts = np.unique(keys.view(np.int64)[:, 0], return_inverse=True, return_counts=True)
        order, starts = np.argsort(kinds, kind="stable"), counts.cumsum() - counts
        kept = order[np.minimum(starts[:, None] + np.arange(EXAMPLES), (starts + counts - 1)[:, None])]
        few, found = (
            Splits(*(column.take(kept.ravel()) for column in splits)),
            list(map(tuple, keys[kept[:, 0]].tolist())),
        )
        totals = np.column_stack([counts, np.bincount(kinds, values), np.bincount(kinds, values * values)])
        examples = [[(few, i * EXAMPLES + n) for n in range(min(count, EXAMPLES))] for i, count in enumerate(counts)]
        return cls(dict(zip(found, totals, strict=True)), dict(zip(found, examples, strict=True)))

    def add(self, other: "Sums") -> None:
        for key, totals in other.totals.items():
            self.totals[key] = self.totals.get(key, 0) + totals
            self.examples[key] = (self.examples.get(key, []) + other.examples[key])[:EXAMPLES]

    def figures(self, deals: int) -> Iterator[tuple[Key, dict[str, Any]]]:
        """Each key's part of the match's points per hand. It is not rounded, so that the parts add up."""
        for key, (boards, total, squares) in sorted(self.totals.items()):
            part, each = Mean(deals, float(total), float(squares)), Mean(int(boards), float(total), float(squares))
            yield (
                key,
                {
                    "boards": int(boards),
                    "frequency": rounded(boards / deals),
                    "points_per_hand": part.value,
                    "ci95": rounded(part.ci95),
                    "points_each_time": rounded(2 * each.value),  # a board's value is the mean of two tables
                    "each_time_ci95": rounded(2 * each.ci95),
                },
            )
