"""What each ingredient of the search buys, and at what cost in time.

    python benchmarks/ingredients.py GAME DEALS [PLOT.png]

A match tells such near rivals apart only after tens of thousands of deals. So here `net` plays the hands, each bot is
asked at every real choice, and a longer search, on samples of its own, values the bot's answer against net's.
"""

import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from timing import decisions

from offjack.agents import Agent, Search, load
from offjack.envs.rng import Stream
from offjack.eval.plots import OURS, save_figure
from offjack.eval.stats import Mean

JUDGE = {"samples": 512, "inference": 4, "seed": 1}
PLAIN = "inference=0,caution=0,race=no"
STEPS = ("expert", *(f"best:samples=64,{off}" for off in (PLAIN, "caution=0,race=no", "inference=0,race=no")))
DIALS = {"best": ("best:samples={}", (16, 64, 160, 400)), "with no race": ("best:race=no,samples={}", (64, 160))}


class Exam:
    def __init__(self, net: Agent, deals: int, stream: Stream, judge: dict[str, int] = JUDGE) -> None:
        self.deals, (self.views, self.numbers) = deals, decisions(net, deals, stream)
        self.everyone = np.arange(len(self.views))
        values = Search(net.game, net, **judge).evaluate(self.views).values
        self.gains = values - values[self.everyone, net.act(self.views), None]

    def gains_by_deal(self, bot: Agent) -> tuple[np.ndarray, float]:
        """What one team would gain in each hand by the bot's answers, and its milliseconds for a decision."""
        bot.act(self.views[:8])
        start = time.process_time()
        gains = self.gains[self.everyone, bot.act(self.views)]
        milliseconds = 1e3 * (time.process_time() - start) / len(self.views)
        return np.bincount(self.numbers, gains, self.deals) / 2, milliseconds


def plot(title: str, results: dict[str, tuple[Mean, float]], path: Path) -> None:
    figure = Figure((5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for (label, (name, counts)), colour in zip(DIALS.items(), (OURS, "#888"), strict=True):
        gains, costs = zip(*(results[name.format(count)] for count in counts), strict=True)
        values = [gain.value for gain in gains]
        axes.errorbar(costs, values, [gain.ci95 for gain in gains], fmt="o-", color=colour, label=label, capsize=2)
        for count, place in zip(counts, zip(costs, values, strict=True), strict=True):
            axes.annotate(count, place, (5, -11), textcoords="offset points", fontsize=8, color=colour)
    axes.axhline(0, color="#ccc", linewidth=0.8, zorder=0)
    axes.margins(x=0.08)
    axes.set(xlim=(0, None), xlabel="ms a decision", ylabel="points per hand over net", title=title)
    axes.legend(title="numbers are samples", frameon=False, loc="lower right")
    save_figure(figure, path)


if __name__ == "__main__":
    game, deals = sys.argv[1], int(sys.argv[2])
    exam, results = Exam(load(game, "net"), deals, Stream.MATCH), {}
    dialled = [name.format(count) for name, counts in DIALS.values() for count in counts]
    for name in dict.fromkeys([*STEPS, *dialled]):
        gains, cost = exam.gains_by_deal(load(game, name))
        gain, cost = results[name] = Mean.of(gains), cost
        print(f"{name}: {gain.value:+.3f} ± {gain.ci95:.3f} points per hand, {cost:.1f} ms a decision", flush=True)
    if len(sys.argv) > 3:
        plot(f"{game.title()}, {deals:,} deals", results, Path(sys.argv[3]))
