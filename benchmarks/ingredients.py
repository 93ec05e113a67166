"""What each ingredient of the search buys, and at what cost in time.

    python benchmarks/ingredients.py GAME DEALS [PLOT.png]

A match tells such near rivals apart only after tens of thousands of deals. So here `net` plays the hands, each bot is
asked at every real choice, and a longer search, on samples of its own, values the bot's answer against net's. That
judge is told who sits in the other seats: `net` itself, or members of the crowd.
"""

import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from timing import decisions

from offjack.agents import Agent, Search, load
from offjack.agents.search.tally import Tally
from offjack.envs.rng import Stream
from offjack.eval.plots import OURS, THEIRS, save_figure
from offjack.eval.stats import Mean

JUDGE = {"samples": 256, "inference": 3, "seed": 1}
CROWD = range(1000, 1012)
STEPS = ("best:rollout=net", "best:unsure=no", "best:prune=0,shrink=0", "best:bidding_effort=1")
SAMPLES = 16, 64, 128, 384


class Exam:
    """With `others`, only seat 0 is asked, and they hold the other three."""

    def __init__(
        self, net: Agent, deals: range, stream: Stream, others: Agent | None = None, judge: dict[str, int] = JUDGE
    ) -> None:
        self.deals, (self.views, self.numbers) = len(deals), decisions(net, deals, stream, others)
        self.teams, self.everyone = 1 if others else 2, np.arange(len(self.views))
        self.judge = Search(net.game, net, partner=others, opponents=others, **judge)
        self.equals = net.game.equals(self.views)
        self.own, self.gains = self.equals[self.everyone, net.act(self.views)], np.full(self.equals.shape, np.nan)
        self.gains[self.everyone, self.own] = 0

    def gains_by_deal(self, bot: Agent) -> tuple[np.ndarray, float]:
        """What one team would gain in each hand by the bot's answers, and its milliseconds for a decision."""
        bot.act(self.views[:8])
        start = time.process_time()
        answers = self.equals[self.everyone, bot.act(self.views)]
        milliseconds = 1e3 * (time.process_time() - start) / len(self.views)
        for new in self.judge.parts(np.flatnonzero(np.isnan(self.gains[self.everyone, answers]))):
            running, cases = np.zeros((len(new), self.equals.shape[1]), np.bool_), np.arange(len(new))
            running[cases, self.own[new]] = running[cases, answers[new]] = True
            tally, found = (
                Tally(running),
                self.judge.roll(self.views.take(new), running, self.judge.samples, self.judge.seed),
            )
            tally.add(cases, found.worlds.weights, found.results)
            self.gains[new, answers[new]] = tally.gaps(self.own[new])[0][cases, answers[new]]
        return np.bincount(self.numbers, self.gains[self.everyone, answers], self.deals) / self.teams, milliseconds


def exams(net: Agent, deals: int, stream: Stream) -> list[list[Exam]]:
    """At a table of `net`, and on four times the deals among the crowd."""
    each = 4 * deals // len(CROWD)
    among = [
        Exam(net, range(i * each, (i + 1) * each), stream, load(net.game, f"crowd:{n}")) for i, n in enumerate(CROWD)
    ]
    return [[Exam(net, range(deals), stream)], among]


def mark(tables: list[Exam], bot: Agent) -> tuple[Mean, float]:
    gains, costs = zip(*(exam.gains_by_deal(bot) for exam in tables), strict=True)
    return Mean.of(np.concatenate(gains)), float(np.mean(costs))


def plot(title: str, results: list[list[tuple[Mean, float]]], path: Path) -> None:
    figure = Figure((5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    costs = [among_net[1] for among_net, _ in results]
    for table, (label, colour) in enumerate([("among copies of net", OURS), ("among the crowd", THEIRS)]):
        values, margins = np.array([(row[table][0].value, row[table][0].ci95) for row in results]).T
        axes.plot(costs, values, "o-", color=colour, label=label)
        axes.fill_between(costs, values - margins, values + margins, color=colour, alpha=0.12, linewidth=0)
    samples = axes.secondary_xaxis("top")
    samples.set_xticks(costs, map(str, SAMPLES))
    samples.set_xlabel("samples")
    axes.axhline(0, color="#ccc", linewidth=0.8, zorder=0)
    axes.margins(x=0.08)
    axes.set(xlim=(0, None), xlabel="ms a decision", ylabel="points per hand over net", title=title)
    axes.legend(frameon=False, loc="upper left")
    save_figure(figure, path)


if __name__ == "__main__":
    game, deals = sys.argv[1], int(sys.argv[2])
    tables, results = exams(load(game, "net"), deals, Stream.MATCH), []
    for name in *STEPS, *(f"best:samples={count}" for count in SAMPLES):
        results.append([mark(table, load(game, name)) for table in tables])
        cells = " | ".join(f"{gain.value:+.3f} ± {gain.ci95:.3f}" for gain, _ in results[-1])
        print(f"| `{name}` | {cells} | {results[-1][0][1]:.1f} |", flush=True)
    if len(sys.argv) > 3:
        plot(game.title(), results[len(STEPS) :], Path(sys.argv[3]))
