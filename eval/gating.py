"""The gate: is a candidate better, or at least no worse, than the incumbent?"""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from offjack.agents.networks.checkpoint import MAX_NETWORK_BYTES
from offjack.agents.registry import split_factory
from offjack.agents.winning import win_table
from offjack.envs.engine import Engine
from offjack.envs.game import Game, game_for
from offjack.envs.rng import Stream
from offjack.eval.comparison import MAX_DEALS, make_match
from offjack.eval.duplicate import OWN
from offjack.eval.stats import Mean, rounded
from offjack.runtime.cluster import open_pool
from offjack.runtime.errors import InputError, quote, whole_number
from offjack.runtime.files import check_output, read_bytes, write_atomically
from offjack.runtime.pool import shards
from offjack.runtime.progress import progress_bar

FORMAT = 1
ERROR_RATE = 0.05
FIXED_DEALS = 1000
DEFAULT_MARGIN = 0.01
"""In standard deviations of a hand's reward: about 0.015 points in Euchre, and 0.07 in Pitch."""
Verdict = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class SequentialTest:
    """Wald's test of "the mean is `low`" against "it is `high`", with the variance taken from the data.

    This is the normal approximation that chess engine testers use. Each error has a chance of about
    ERROR_RATE at the two means; between them, either verdict may come.
    """

    low: float
    high: float
    spread: float
    """Two boards of plus and minus this are imagined, so that a run of ties does not look like certainty."""

    BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)

    def evidence(self, mean: Mean) -> float:
        """The log-likelihood ratio of `high` to `low`."""
        variance = (mean + Mean.of([self.spread, -self.spread])).variance
        return mean.count * (self.high - self.low) * (mean.value - (self.low + self.high) / 2) / variance

    def run(self, batches: Iterable[Mean]) -> tuple[Verdict, Mean]:
        mean = Mean()
        for batch in batches:
            mean += batch
            if abs(self.evidence(mean)) >= self.BOUND:
                return "pass" if self.evidence(mean) > 0 else "fail", mean
        return "undecided", mean


def fixed_test(mean: Mean, no_worse: bool) -> Verdict:
    """Better: the 95% interval lies above zero. No worse: it does not lie below."""
    return "pass" if (mean.value + mean.ci95 >= 0 if no_worse else mean.value - mean.ci95 > 0) else "fail"


def gate(
    game: str | Engine | Game,
    candidate: object,
    incumbent: object,
    *,
    play: object = OWN,
    no_worse: bool = False,
    fixed: bool = False,
    margin: float | None = None,
    max_deals: int = 1_000_000,
    promote: str | os.PathLike[str] | None = None,
    seed: int = 0,
    partner_a: object = None,
    partner_b: object = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **house_rules: object,
) -> dict[str, Any]:
    """Play duplicate deals from the gate's own stream until there is a verdict.

    The sequential test tells 0 from `margin` points a hand or, with `no_worse`, minus `margin` from 0.
    A candidate that is a file, and passes, is copied to `promote`. `partner_a` partners the candidate, and
    `partner_b` the incumbent. Returns what `offjack gate --json` prints: its `verdict` is pass, fail or undecided.
    """
    game, copy = game_for(gate, game, house_rules), Path(promote) if promote else None
    check_output(copy, overwrite=True)
    spread = win_table(game).spread
    margin = DEFAULT_MARGIN * spread if margin is None else margin
    if not 0 < margin < math.inf:
        raise InputError(f"the margin must be above 0 points a hand, not {quote(margin)}")
    deals = FIXED_DEALS if fixed else whole_number("max deals", max_deals, 1, MAX_DEALS)
    content = read_bytes(Path(split_factory(str(candidate))[1]), MAX_NETWORK_BYTES) if promote else b""
    match = make_match(game, (candidate, partner_a), (incumbent, partner_b), play, seed, Stream.GATE)
    pool = open_pool(workers, ray)
    test = SequentialTest(-margin, 0.0, spread) if no_worse else SequentialTest(0.0, margin, spread)
    with progress_bar("gate", deals, progress) as advance:

        def batches() -> Iterable[Mean]:
            for batch in pool.map(match.mean, shards(deals, match.shard_size)):
                advance(batch.count)
                yield batch

        if fixed:
            mean = sum(batches(), Mean())
            verdict = fixed_test(mean, no_worse)
        else:
            verdict, mean = test.run(batches())
    if copy and verdict == "pass":
        write_atomically(copy, content)
    return {
        "format": FORMAT,
        "game": game.name,
        "house_rules": game.rules,
        "candidate": match.a.name,
        "incumbent": match.b.name,
        "question": "no worse" if no_worse else "better",
        "test": "fixed" if fixed else "sequential",
        "margin": None if fixed else rounded(margin),
        "seed": seed,
        "verdict": verdict,
        "deals": mean.count,
        "points_per_hand": rounded(mean.value),
        "ci95": rounded(mean.ci95),
    } | ({"note": match.note} if match.note else {})
