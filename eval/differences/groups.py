"""Choosing the groups: short lists of conditions under which A nearly always makes one call, and B another.

The method is sequential covering, with FOIL's information gain (Quinlan, 1990). It sees which calls were made, on deals
of its own, and never what they won.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from offjack.agents.rules.files import Condition
from offjack.envs.rows import Array
from offjack.eval.differences.splits import Calls
from offjack.eval.differences.wording import Wording
from offjack.runtime.native.hashing import fork
from offjack.runtime.native.jit import kernel

PURE, PURE_ENOUGH = 0.9, 0.6  # the share of hands with this difference at which a group stops growing, and is kept
FEWEST, SMALLEST_SHARE = 8, 0.01  # a group holds at least so many hands, and this share of those with its two calls
MAX_CONDITIONS, MAX_GROUPS = 10, 16
_VALUES = 16  # every fact is below this


class Seen(NamedTuple):
    """Distinct decisions, as rows of facts and then the two calls; and how often each came."""

    cases: Array
    counts: Array

    @classmethod
    def of(cls, calls: Calls) -> "Seen":
        return cls.merged([cls(np.column_stack(calls), np.ones(len(calls.a)))])

    @classmethod
    def merged(cls, parts: Iterable["Seen"]) -> "Seen":
        cases, counts = map(np.concatenate, zip(*parts, strict=True))
        _, firsts, kinds = np.unique(_hashes(cases), return_index=True, return_inverse=True)
        return cls(cases[firsts], np.bincount(kinds, counts))


class Group(NamedTuple):
    a: int
    b: int
    conditions: list[Condition]
    share: float
    """Of the hands that meet the conditions, those on which A and B make these calls."""


def choose_groups(wording: Wording, seen: Seen) -> list[Group]:
    """In order: a difference belongs to the first group that it fits."""
    known, names = list(wording.playbook.facts), [*wording.auction, "seat", *wording.holding]
    facts, calls = np.ascontiguousarray(seen.cases[:, [known.index(name) for name in names]]), seen.cases[:, -2:]
    usual = np.array([(fact.low, fact.high) for fact in map(wording.playbook.facts.__getitem__, names)])
    groups = []
    for a, b in np.unique(calls[calls[:, 0] != calls[:, 1]], axis=0).tolist():
        for bounds, share in _cover(facts, (calls == (a, b)).all(axis=1), seen.counts, usual):
            narrowed = np.flatnonzero((bounds != usual).any(axis=1))
            groups.append(Group(a, b, [Condition(names[i], *bounds[i].tolist()) for i in narrowed], share))
    return groups


def _cover(facts: Array, positive: Array, counts: Array, usual: Array) -> Iterator[tuple[Array, float]]:
    """Each group's bounds [fact, low and high], and its purity. The hands of one are set aside before the next."""
    weights = np.column_stack([counts * ~positive, counts * positive])
    left, fewest = weights.copy(), max(FEWEST, SMALLEST_SHARE * weights[:, 1].sum())
    for _ in range(MAX_GROUPS):
        if left[:, 1].sum() < fewest:
            return
        bounds = _prune(facts, left, _grow(facts, left, usual, fewest), usual)
        inside = within(facts, bounds)
        if not left[inside, 1].any():
            return
        if _purity(left[inside]) >= PURE_ENOUGH:
            yield bounds, _purity(weights[inside])
        left[inside, 1] = 0


def _grow(facts: Array, weights: Array, usual: Array, fewest: float) -> Array:
    """Add the most telling condition, again and again."""
    bounds, places = usual.copy(), np.arange(len(facts))
    for _ in range(MAX_CONDITIONS):
        at_most = _histogram(facts, weights, places).cumsum(axis=1)
        whole = at_most[0, -1]
        kept = np.stack([whole - at_most, at_most])  # by a cut above each value, and by one up to it
        hits, purity = kept[..., 1], kept[..., 1] / np.maximum(kept.sum(axis=-1), 1)
        gains = np.where(hits >= fewest, hits * np.log(np.maximum(purity, 1e-9) * whole.sum() / whole[1]), 0)
        if whole[1] >= PURE * whole.sum():  # pure enough to take only conditions that cost it nothing
            gains[hits < whole[1]] = 0
        end, fact, value = np.unravel_index(gains.argmax(), gains.shape)
        if gains[end, fact, value] < 1e-9:
            break
        bounds[fact, end] = value + 1 - end
        places = places[(facts[places, fact] <= value) == end]
    return bounds


def _prune(facts: Array, weights: Array, bounds: Array, usual: Array) -> Array:
    """Drop each condition that later ones have made needless."""
    purity = _purity(weights[within(facts, bounds)])
    for fact, end in np.argwhere(bounds != usual):
        wider = bounds.copy()
        wider[fact, end] = usual[fact, end]
        if (found := _purity(weights[within(facts, wider)])) >= purity:
            bounds, purity = wider, found
    return bounds


def _purity(weights: Array) -> float:
    return float(weights[:, 1].sum() / max(weights.sum(), 1))


@kernel
def within(facts: Array, bounds: Array) -> Array:
    """Which rows have every fact within its bounds."""
    inside = np.ones(len(facts), np.bool_)
    for i in range(len(facts)):
        for fact in range(len(bounds)):
            if not bounds[fact, 0] <= facts[i, fact] <= bounds[fact, 1]:
                inside[i] = False
                break
    return inside


@kernel
def _histogram(facts: Array, weights: Array, places: Array) -> Array:
    """[fact, value, whether positive], over the rows at these places."""
    sums = np.zeros((facts.shape[1], _VALUES, 2))
    for i in places:
        for fact in range(facts.shape[1]):
            sums[fact, facts[i, fact], 0] += weights[i, 0]
            sums[fact, facts[i, fact], 1] += weights[i, 1]
    return sums


@kernel
def _hashes(cases: Array) -> Array:
    keys = np.zeros(len(cases), np.int64)
    for i in range(len(cases)):
        for column in range(cases.shape[1]):
            keys[i] = fork(keys[i], cases[i, column])
    return keys
