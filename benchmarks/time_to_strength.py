"""How soon training reaches the released `net`'s strength, beside the release's own trainer.

    python benchmarks/time_to_strength.py GAME FOLDER PLOT.png UPDATES... -- RELEASED_UPDATES...

Rates are annealed over a run, so each point is a whole run of its own, on one core. Finished runs in FOLDER are kept.
The time of the release's whole command is extrapolated from its two longest runs here.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from released import released, run_released

from offjack.envs import load_game
from offjack.eval import compare
from offjack.eval.plots import OURS, THEIRS, save_figure

RECIPES = Path(__file__).parents[1] / "checkpoints" / "recipes"
RELEASED_UPDATES = {"euchre": 4500, "pitch": 2400}
DEALS = 100_000
ONE_TABLE = "mixed_rules=0", "crowd_share=0", "value_head=false", "hidden=192,128,128"


def minutes_to_train(name: str, out: Path, ours: bool, *settings: str) -> float:
    """By the processor's clock."""
    command = ["-m", "offjack.app.main", "train", name, "play", "--out", str(out), "--workers", "1"]
    command += ["--config", str(RECIPES / f"{name}-net.toml")] * ours
    for setting in *settings, "monitor_deals=8", *(ONE_TABLE if ours else ()):
        command += ["--set", setting]
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *command], check=True) if ours else run_released(*command)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start) / 60


def point(name: str, folder: Path, updates: int, ours: bool) -> dict[str, float]:
    """A run's minutes, and its points per hand against the released `net`."""
    out = folder / f"{name}-{'today' if ours else 'released'}-{updates}"
    if not (result := out.with_suffix(".json")).exists():
        with tempfile.TemporaryDirectory() as scratch:  # so that the timed run compiles nothing
            minutes_to_train(name, Path(scratch), ours, "updates=3", "warm_up=1", "deals=256")
        minutes, game = minutes_to_train(name, out, ours, f"updates={updates}"), load_game(name)
        match = compare(game, out / "network.safetensors", released(game, "net"), play="own", deals=DEALS, workers=1)
        result.write_text(
            json.dumps({"updates": updates, "minutes": minutes, "points": match.points_per_hand, "ci95": match.ci95})
        )
    return json.loads(result.read_text())


if __name__ == "__main__":
    name, folder, split = sys.argv[1], Path(sys.argv[2]), sys.argv.index("--")
    today = [point(name, folder, int(updates), True) for updates in sys.argv[4:split]]
    then = [point(name, folder, int(updates), False) for updates in sys.argv[split + 1 :]]
    line = np.polyfit(*([p[key] for p in then[-2:]] for key in ("updates", "minutes")), 1)
    whole = float(np.polyval(line, RELEASED_UPDATES[name]))
    print(f"the released command takes {whole:.0f} minutes")
    figure = Figure((5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for label, points, colour in ("today", today, OURS), ("9d1caae", then, THEIRS):
        print(*(f"{label}: {p}, {p['minutes'] / whole:.2f} of the released command's time" for p in points), sep="\n")
        axes.errorbar(
            *([p[key] for p in points] for key in ("minutes", "points", "ci95")), fmt="o-", color=colour, label=label
        )
    axes.plot(whole, 0, "o", color=THEIRS, markerfacecolor="white", label="9d1caae in full, time estimated")
    axes.axhline(0, color="#ccc", linewidth=0.8, zorder=0)
    axes.set(
        xscale="log",
        xlabel="minutes of one core",
        ylabel="points per hand against the released net",
        title=name.title(),
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(frameon=False, loc="lower right")
    save_figure(figure, Path(sys.argv[3]))
