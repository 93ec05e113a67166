"""What a game supplies so that players can be drawn for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from offjack.agents.playbook import Playbook
from offjack.envs.game import GAMES, Game
from offjack.envs.rows import Array, Row
from offjack.runtime.errors import InputError

OCCASIONS, TRAITS = 3, 5
"""A card is led, played to partner's trick, or played to an opponent's. Each occasion has a weight for each trait."""
Line = tuple[str, int, object]
"""A bidding rule: its conditions, the points that it needs, and its bid."""


@dataclass(frozen=True, eq=False)
class Sketch:
    """A temper is `counter`, `grabber` or `miser`."""

    playbook: Playbook
    read_traits: Callable[[Row, int, Array], None]
    """(view, card, values): `inline`."""
    habits: Mapping[str, list[list[float]]]
    """Each temper's usual weights: [occasion, trait]."""
    draw_bidding: Callable[[str, np.random.Generator], tuple[dict[str, int], list[Line]]]
    """For a temper: the weights of a count of points, and the rules."""


def sketch_of(game: Game) -> Sketch:
    if game.name not in GAMES:
        raise InputError(f"{game.name} has no population of players: name agents of your own instead")
    module: Any = import_module(f"offjack.agents.{game.name}.sketch")
    return module.SKETCH
