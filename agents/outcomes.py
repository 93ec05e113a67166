"""How often single hands end in each way. `net`'s counts are shipped for every mix of house rules."""

from functools import cache
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

from offjack.agents.base import Agent
from offjack.envs.game import GAMES, Game, load_game
from offjack.envs.rng import Stream
from offjack.envs.rows import Array
from offjack.runtime.options import spell_pairs


def count_outcomes(agent: Agent, hands: int) -> Array:
    """A row for each outcome: the dealers' points, the others', the two teams' claims on the game, and the count."""
    rows = agent.game.deal(range(hands), stream=Stream.MONITORING, dealers=np.zeros(hands, np.int64))
    agent.play(rows)
    packed, counts = np.unique(np.hstack([rows["points"], rows["claim"]]).view(np.int32), return_counts=True)
    return np.column_stack([packed.view(np.int8).reshape(-1, 4), counts]).astype(np.int32)


def mix_of(game: Game) -> str:
    """The name of a game's counts. The target has no bearing on a single hand."""
    return spell_pairs({name: value for name, value in game.changed_rules.items() if name != "target"}) or "default"


def shipped_outcomes(game: Game) -> Array | None:
    ours = game.name in GAMES and load_game(game.name).engine is game.engine
    return _shipped(game.name).get(mix_of(game)) if ours else None


@cache
def _shipped(name: str) -> dict[str, Array]:
    return load((files("offjack.checkpoints") / "outcomes" / f"{name}.safetensors").read_bytes())
