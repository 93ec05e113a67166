"""The families of players, and drawing a member by its number. A number always gives the same player.

The strangers' families are held out: nothing may be trained on them, or tuned to them.
"""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.networks.checkpoint import Label, load_network
from offjack.agents.networks.perceptron import Perceptron, Weights
from offjack.agents.population.habits import Habits, Slipping
from offjack.agents.population.sketch import sketch_of
from offjack.agents.rules.agent import RuleAgent
from offjack.agents.rules.files import RuleSet
from offjack.agents.shipped import from_rule_file, rule_files
from offjack.agents.wrappers import Split
from offjack.envs.game import Game
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import whole_number

MAX_MEMBER, CROWD_SIZE = 10**9, 63
MOST_SLIPS = 0.1
QUIRKS = 0.5  # the standard deviation of a player's habits around those of its temper
NOISE = 0.1  # that of a weak network's weights, as a share of their own

Family = Callable[[Game, np.random.Generator], Agent]


def _reader(game: Game, rng: np.random.Generator) -> Agent:
    """A published rule file, with any style of card play."""
    paths = {path.stem: path for path in rule_files(game).values()}
    name, switches = rng.choice(sorted(paths.keys() - {"card", "never"})), sketch_of(game).playbook.styles
    styles = {style.name: style.choices[int(rng.integers(len(style.choices)))] for style in switches}
    return from_rule_file(game, paths[name], name, {key: str(value) for key, value in styles.items()})


def _tempered(temper: str, game: Game, rng: np.random.Generator) -> Agent:
    """A count with drawn weights and thresholds, and drawn habits of play."""
    sketch = sketch_of(game)
    weights, lines = sketch.draw_bidding(temper, rng)
    most = sum(max(weight, 0) * sketch.playbook.facts[fact].high for fact, weight in weights.items())
    rules = [
        {"name": str(place), "when": f"{when}, points >= {points}", "bid": bid}
        for place, (when, points, bid) in enumerate(lines)
        if points <= most
    ]
    rule_set = RuleSet.model_validate({"game": game.name, "counts": {"points": weights}, "rule": rules})
    return Split(RuleAgent(game, rule_set, temper), Habits(game, rng.normal(sketch.habits[temper], QUIRKS)))


def _stored(game: Game, name: str) -> tuple[Weights, Label]:
    sketch_of(game)
    return load_network(
        Path(str(files("offjack.checkpoints") / "population" / f"{game.name}-{name}.safetensors")), game
    )


def _weak_network(name: str, game: Game, rng: np.random.Generator) -> Agent:
    """A small network from a short run, with noise in its weights."""
    weights, _ = _stored(game, name)
    noisy = {key: rng.normal(tensor, NOISE * tensor.std()).astype(np.float32) for key, tensor in weights.items()}
    return Perceptron(game, noisy, name)


POPULATIONS: dict[str, dict[str, Family]] = {
    "crowd": {"reader": _reader, "counter": partial(_tempered, "counter"), "novice": partial(_weak_network, "novice")},
    "stranger": {
        "grabber": partial(_tempered, "grabber"),
        "miser": partial(_tempered, "miser"),
        "veteran": partial(_weak_network, "veteran"),
    },
}


def family_of(population: str, number: int) -> str:
    """The families take turns."""
    names = list(POPULATIONS[population])
    return names[number % len(names)]


def member(game: Game, population: str, number: int) -> Agent:
    number = whole_number(f"the number of a {population}", number, 0, MAX_MEMBER)
    rng = np.random.default_rng([list(POPULATIONS).index(population), number])
    player = POPULATIONS[population][family_of(population, number)](game, rng)
    return Slipping(player, MOST_SLIPS * rng.random() ** 2, f"{population}:{number}")


def typical_member(game: Game) -> Perceptron:
    """A small network that has copied the whole crowd."""
    weights, _ = _stored(game, "typical")
    return Perceptron(game, weights, "the crowd")


class Crowd(Agent):
    """In each hand, each seat is another of the crowd's first members."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, "crowd")
        self.members = [member(game, "crowd", number) for number in range(CROWD_SIZE)]

    def act(self, views: Rows) -> Array:
        actions, whose = (
            np.empty(len(views), np.int64),
            (views["rng_key"] >> 8 * views["seat"].astype(int)) % CROWD_SIZE,
        )
        for number in np.unique(whose):
            which = np.flatnonzero(whose == number)
            actions[which] = self.members[number].act_in(views, which)
        return actions
