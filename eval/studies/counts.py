"""Fitting a point count and a short table of thresholds to what bids are worth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from offjack.agents.playbook import PASSES
from offjack.agents.rules.facts import columns, holds
from offjack.envs.rows import Array
from offjack.eval.studies.decisions import Offers, group, totals
from offjack.eval.studies.vocabulary import Vocabulary

WEIGHTS = range(-5, 10)


class Line(NamedTuple):
    """On this occasion, make this bid with at least this count. The highest bid that applies is made."""

    bid: int
    occasion: int
    threshold: int


@dataclass(frozen=True)
class Leaks:
    """What each bid gains over passing, in points per hand, summed over the offers with the same facts."""

    facts: Array
    gains: Array
    """[facts, the playbook's bids]"""
    possible: Array

    @classmethod
    def of(cls, offered: Offers, weight: float) -> "Leaks":
        gains = offered.values - offered.values[:, PASSES, None]
        return cls.merged([cls(offered.facts, np.nan_to_num(gains) * weight, ~np.isnan(gains))])

    @classmethod
    def merged(cls, parts: Iterable["Leaks"]) -> "Leaks":
        facts, gains, possible = map(np.concatenate, zip(*((p.facts, p.gains, p.possible) for p in parts), strict=True))
        firsts, groups = group(facts)
        return cls(facts[firsts], totals(groups, gains), possible[firsts])


def fit_count(words: Vocabulary, leaks: Leaks, price: float, start: Array | None = None) -> tuple[Array, list[Line]]:
    """A weight for each countable fact, and the lines. Their occasions count on into the special hands."""
    weights = _Fitter(words, words.occasions.values(), leaks, price).weights(start)
    occasions = [*words.occasions.values(), *words.special_hands.values()]
    return weights, _Fitter(words, occasions, leaks, price).lines(weights)


class _Fitter:
    """`price` is the gain, in points per hand, below which one more line is not worth remembering."""

    def __init__(self, words: Vocabulary, occasions: Iterable[tuple[str, ...]], leaks: Leaks, price: float) -> None:
        playbook = words.playbook
        free = np.flatnonzero(~holds(playbook, leaks.facts, ["stuck"]))
        facts, bids = leaks.facts[free], [PASSES, *map(playbook.bids.index, words.bids)]
        applies = np.stack([holds(playbook, facts, conditions) for conditions in occasions], axis=1)
        possible = leaks.possible[free][:, bids]
        firsts, kinds = group(np.hstack([applies, possible]))  # situations that no line can tell apart
        self.applies, self.possible = applies[firsts], possible[firsts]
        hands = columns(playbook, facts, words.countable)
        cells, members = group(np.column_stack([kinds, hands]))
        self.kinds, self.hands, self.gains = kinds[cells], hands[cells], totals(members, leaks.gains[free][:, bids])
        self.max_lines, self.price = words.max_lines, price

    def weights(self, start: Array | None = None) -> Array:
        """Climb from the given weights, or from a regression's at a few scales. Of equals, the smaller win."""
        starts = [self._regression(largest) for largest in (4, 6, 8)] if start is None else [start]
        return max(map(self._climb, starts), key=self._promise)

    def _regression(self, largest: int) -> Array:
        """Weights that tell the hands worth the lowest bid from the rest."""
        gain = self.gains[np.arange(len(self.gains)), 1 + self.possible[self.kinds, 1:].argmax(axis=1)]
        design, stress = np.hstack([self.hands, np.eye(len(self.applies))[self.kinds]]), np.sqrt(np.abs(gain))
        fitted = np.linalg.lstsq(design * stress[:, None], np.sign(gain) * stress)[0][: self.hands.shape[1]]
        return np.clip(np.round(fitted * largest / np.abs(fitted).max()), WEIGHTS[0], WEIGHTS[-1]).astype(np.int64)

    def _climb(self, weights: Array) -> Array:
        while True:
            best = max([weights, *_neighbours(weights)], key=self._promise)
            if best is weights:
                return weights
            weights = best

    def _table(self, weights: Array) -> tuple[Array, int]:
        """The gains by [kind of situation, count - lowest, bid], and the lowest count."""
        counts = self.hands @ weights
        width = int(np.ptp(counts)) + 1
        places, size = self.kinds * width + counts - counts.min(), len(self.applies) * width
        table = np.stack([np.bincount(places, column, size) for column in self.gains.T], axis=1)
        return table.reshape(len(self.applies), width, -1), int(counts.min())

    def _promise(self, weights: Array) -> float:
        """The gain if every situation had its own thresholds, less a little for large and many weights."""
        table = np.where(self.possible[:, None], self._table(weights)[0], -np.inf)
        best = np.zeros(self.possible.shape)
        for gains in table.swapaxes(0, 1):  # as the count rises, the bid may only rise
            best = np.maximum.accumulate(best, axis=1) + gains
        return float(best.max(axis=1).sum()) - self.price * (np.abs(weights).sum() / 2 + np.count_nonzero(weights))

    def lines(self, weights: Array) -> list[Line]:
        """Add the best line while it pays its price, each time trying to better every line already there."""
        table, lowest = self._table(weights)
        lines: list[Line] = []
        while len(lines) < self.max_lines:
            line, gain = self._best_line(table, lines)
            if gain <= self.price:
                break
            lines.append(line)
            for _ in range(2 * len(lines)):
                lines.append(self._best_line(table, lines[1:])[0])
                del lines[0]
        return sorted({line._replace(threshold=line.threshold + lowest) for line in lines})

    def _best_line(self, table: Array, lines: list[Line]) -> tuple[Line, float]:
        bids = np.zeros(table.shape[:2], np.int64)
        for bid, occasion, threshold in sorted(lines):
            bids[self.applies[:, occasion] & self.possible[:, bid], threshold:] = bid
        raises = (np.arange(table.shape[2]) > bids[..., None]) & self.possible[:, None]
        change = (table - np.take_along_axis(table, bids[..., None], axis=2)) * raises
        gains = np.einsum("ko,kcb->boc", self.applies, change[:, ::-1].cumsum(axis=1)[:, ::-1])
        gains -= self.price * np.arange(gains.shape[1])[:, None] / (10 * gains.shape[1])  # simpler occasions first
        return Line(*map(int, np.unravel_index(gains.argmax(), gains.shape))), float(gains.max())


def _neighbours(weights: Array) -> Iterator[Array]:
    steps = [sign * unit for unit in np.eye(len(weights), dtype=np.int64) for sign in (-1, 1)]
    for step in (*steps, *(first + second for first, second in combinations(steps, 2))):
        if step.any() and WEIGHTS[0] <= (weights + step).min() and (weights + step).max() <= WEIGHTS[-1]:
            yield weights + step
