"""What a step of our OpenSpiel games costs, as a multiple of one of OpenSpiel's own Euchre, in one Python loop.

python benchmarks/spiel_steps.py
"""

from functools import partial

from peers import SPIEL, spiel_steps
from timing import rates

from offjack.envs import GAMES
from offjack.envs.openspiel import to_openspiel

if __name__ == "__main__":
    games = [SPIEL, *map(to_openspiel, GAMES)]
    for show in None, "information_state_tensor":
        theirs, *ours = rates(*(partial(spiel_steps, game, show) for game in games), rounds=3)
        ratios = ", ".join(f"{name} {theirs / rate:.1f}" for name, rate in zip(GAMES, ours, strict=True))
        print(f"with {show or 'no observation'}, where theirs takes {1e6 / theirs:.1f} microseconds: {ratios}")
