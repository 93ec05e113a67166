"""What a value head buys the search: strength and time with rollouts cut short, beside full ones.

    python benchmarks/value_head.py GAME AGENT DEALS [STREAM]

AGENT is a network with a value head. As in `ingredients.py`, a longer search with full rollouts and samples of its own
values each bot's answers. Choose settings on the stream `monitoring`, and report those of `match`.
"""

import sys

import torch
from ingredients import Exam

from offjack.agents import Search, load
from offjack.envs import Stream
from offjack.eval.stats import Mean

JUDGE = {"samples": 192, "inference": 3, "seed": 1}
BEST = {"samples": 160, "inference": 4, "caution": 1.0, "race": True}
PLAIN = {"samples": 64, "caution": 1.0}
TRIALS = [  # a search with full rollouts, and the changes that cut it short
    (PLAIN, [{"samples": 32, "caution": 1.5, "depth": 4, "leaf": "own"}, {"depth": 4, "leaf": "any"}]),
    (BEST, [{"depth": 4, "leaf": "own"}, {"samples": 64, "inference": 3, "caution": 1.5, "depth": 4, "leaf": "own"}]),
]

if __name__ == "__main__":
    torch.set_num_threads(1)
    sys.path.append("")
    network, stream = load(*sys.argv[1:3]), Stream[(sys.argv[4:] or ["match"])[0].upper()]
    exam = Exam(network, range(int(sys.argv[3])), stream, judge=JUDGE)
    for settings, changes in TRIALS:
        full, full_time = exam.gains_by_deal(Search(network.game, network, **settings))
        print(f"{settings}: {Mean.of(full).value:+.3f} ± {Mean.of(full).ci95:.3f} points per hand over the network")
        for change in changes:
            gains, time = exam.gains_by_deal(Search(network.game, network, **settings | change))
            gap = Mean.of(gains - full)
            print(
                f"  {change}: {gap.value:+.3f} ± {gap.ci95:.3f} more, in {time / full_time:.2f} of the time", flush=True
            )
