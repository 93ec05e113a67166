"""What each ingredient of the search buys, against `net`, and at what cost in time.

    python benchmarks/ingredients.py GAME DEALS [PLOT.png]

The time is processor time for each decision that is searched, in batches.
"""

import sys
import time
from pathlib import Path

import torch
from matplotlib.figure import Figure
from speed import decisions

from offjack.agents import load
from offjack.eval import compare
from offjack.eval.plots import OURS, save_figure

LADDER = {
    "rule rollouts, 64": "expert",
    "net rollouts, 32": "best:samples=32,inference=0,caution=0",
    "+ caution": "best:samples=32,inference=0",
    "+ inference": "best:samples=32",
    "+ 128 samples = best": "best",
}


def milliseconds(game: str, name: str) -> float:
    agent, views = load(game, name), decisions(game, 8)
    agent.act(views[:8])
    start = time.process_time()
    agent.act(views)
    return 1e3 * (time.process_time() - start) / len(views)


if __name__ == "__main__":
    torch.set_num_threads(1)
    game, deals = sys.argv[1], int(sys.argv[2])
    figure = Figure((6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for label, name in LADDER.items():
        result, cost = compare(game, name, "net", play="own", deals=deals, progress=True), milliseconds(game, name)
        print(f"| {label} | `{name}` | {result.points_per_hand:+.3f} ± {result.ci95:.3f} | {cost:.1f} |", flush=True)
        axes.errorbar(cost, result.points_per_hand, result.ci95, fmt="o", color=OURS)
        axes.annotate(
            label, (cost, result.points_per_hand), (6, 0), textcoords="offset points", fontsize=8, va="center"
        )
    axes.axhline(0, color="#888", linewidth=0.8)
    axes.set(
        xscale="log", xlabel="ms a decision", ylabel="points per hand against net", title=f"{game}, {deals:,} deals"
    )
    axes.margins(x=0.25)
    if len(sys.argv) > 3:
        save_figure(figure, Path(sys.argv[3]))
