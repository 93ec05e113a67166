"""Make a data set of any agent's choices, for imitation: python imitation_data.py euchre net net.npz"""

import argparse
from pathlib import Path

import numpy as np

from offjack.agents import load
from offjack.envs import BatchEnv

SLOTS = 1024
SLIPS = 0.05  # the share of moves made at random, so that the data also shows how to carry on after a mistake


def collect(game: str, teacher: str, decisions: int) -> dict[str, np.ndarray]:
    env, agent = BatchEnv(game, SLOTS, seed=0, skip_forced=True), load(game, teacher)  # never `compare`'s deals
    step, rng, found = env.reset(), np.random.default_rng(0), []
    while len(found) * SLOTS < decisions:
        actions = agent.choose(env)
        found.append((step.observation, step.action_mask, actions))
        slips = ((1 + rng.random(step.action_mask.shape)) * step.action_mask).argmax(axis=1)
        step = env.step(np.where(rng.random(SLOTS) < SLIPS, slips, actions))
    columns = (np.concatenate(column)[:decisions] for column in zip(*found, strict=True))
    return dict(zip(("observation", "action_mask", "action"), columns, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["euchre", "pitch"])
    parser.add_argument("teacher")
    parser.add_argument("out", type=Path)
    parser.add_argument("--decisions", type=int, default=100_000)
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} is already there")
    data = collect(arguments.game, arguments.teacher, arguments.decisions)
    with arguments.out.open("xb") as file:
        np.savez_compressed(file, **data)
    print(f"{arguments.out}: {len(data['action']):,} decisions")


if __name__ == "__main__":
    main()
