"""Count how `net`'s hands end, for the win probabilities: `python checkpoints/outcomes/count.py GAME [AGENT]`."""

import sys
from itertools import product
from pathlib import Path

from safetensors.numpy import save_file

from offjack.agents import load
from offjack.agents.outcomes import count_outcomes, mix_of
from offjack.envs import load_game

HANDS, FEWER_HANDS = 100_000, 10_000  # the fewer, where more than one rule is changed


def main(name: str, agent: str = "net") -> None:
    rules, counts = load_game(name).engine.house_rules, {}
    for choices in product(*(rule.choices for rule in rules)):
        game = load_game(name, **{rule.name: choice for rule, choice in zip(rules, choices, strict=True)})
        counts[mix_of(game)] = count_outcomes(load(game, agent), HANDS if len(game.changed_rules) < 2 else FEWER_HANDS)
    save_file(counts, Path(__file__).with_name(f"{name}.safetensors"))


if __name__ == "__main__":
    main(*sys.argv[1:])
