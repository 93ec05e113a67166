"""What a value head buys the search: strength and time with rollouts cut short, beside full ones.

    python benchmarks/value_head.py GAME AGENT DEALS [STREAM]

AGENT is a network with a value head. As in `ingredients.py`, a longer search with full rollouts and samples of its own
values each bot's answers. Choose settings on the stream `monitoring`, and report those of `match`.
"""

import sys

import numpy as np
import torch
from ingredients import Exam

from offjack.agents import Search, load
from offjack.envs import Stream
from offjack.eval.stats import Mean

JUDGE = {"samples": 192, "inference": 3, "seed": 1}
FULL = {"samples": 64, "caution": 1.0}
CUT_SHORT = [
    {"samples": 64, "caution": 1.0, "depth": 4},
    {"samples": 32, "caution": 1.0},
    {"samples": 32, "caution": 1.0, "depth": 2, "leaf": "own"},
    {"samples": 32, "caution": 2.0, "depth": 2, "leaf": "own"},
    {"samples": 32, "caution": 1.0, "depth": 4, "leaf": "own"},
    {"samples": 32, "caution": 1.5, "depth": 4, "leaf": "own"},
    {"samples": 32, "caution": 1.0, "depth": 6},
]

if __name__ == "__main__":
    torch.set_num_threads(1)
    sys.path.append("")
    network, stream = load(*sys.argv[1:3]), Stream[(sys.argv[4:] or ["match"])[0].upper()]
    exam = Exam(network, int(sys.argv[3]), stream, JUDGE)
    full, full_time = exam.gains_by_deal(Search(network.game, network, **FULL))
    for settings in FULL, *CUT_SHORT:
        gains, time = (
            (full, full_time) if settings is FULL else exam.gains_by_deal(Search(network.game, network, **settings))
        )
        own, gap = Mean.of(gains), Mean.of(np.subtract(gains, full))
        strength = f"{own.value:+.3f} ± {own.ci95:.3f} points per hand, {gap.value:+.3f} ± {gap.ci95:.3f}"
        print(f"{settings}: {strength} over full rollouts, in {time / full_time:.2f} of their time", flush=True)
