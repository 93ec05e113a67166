"""Means with their intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


@dataclass(frozen=True)
class Mean:
    """The mean of independent values, in a form that adds up over shards.

    The interval is Student's. It runs narrow when only a handful of the values differ from the rest,
    as when two agents nearly always agree.
    """

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: ArrayLike) -> "Mean":
        array = np.asarray(values, np.float64)
        return cls(len(array), float(array.sum()), float(np.square(array).sum()))

    def __add__(self, other: "Mean") -> "Mean":
        return Mean(self.count + other.count, self.total + other.total, self.squares + other.squares)

    @property
    def value(self) -> float:
        return self.total / self.count + 0.0

    @property
    def variance(self) -> float:
        """Of one value."""
        return max(self.squares - self.total * self.value, 0.0) / (self.count - 1) if self.count > 1 else math.inf

    @property
    def error(self) -> float:
        return math.sqrt(self.variance / self.count)

    @property
    def ci95(self) -> float:
        """Half the width of the 95% interval; infinite for a single value."""
        return self.half_width(0.95)

    def half_width(self, confidence: float) -> float:
        return float(stdtrit(max(self.count - 1, 1), (1 + confidence) / 2)) * self.error


def rounded(number: float) -> float | None:
    """A figure as it is written to JSON, which has no infinity."""
    return round(float(number), 6) + 0.0 if math.isfinite(number) else None
