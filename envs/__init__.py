"""The games, and the PettingZoo, Gymnasium and batch faces over them. Importing this registers their ids."""

import gymnasium
import pettingzoo

from offjack.envs import euchre, pitch
from offjack.envs.faces.batch import BatchEnv, BatchStep
from offjack.envs.game import GAMES, Game, load_game
from offjack.envs.history import token_count
from offjack.envs.rng import Stream
from offjack.runtime.errors import InputError

__all__ = [
    "GAMES",
    "BatchEnv",
    "BatchStep",
    "Game",
    "InputError",
    "Stream",
    "euchre",
    "load_game",
    "pitch",
    "token_count",
]


def _register(name: str, version: int, encoding: int, vector_entry_point: str) -> None:
    settings = {"encoding": encoding}
    pettingzoo.register("aec", f"offjack/{name}-v{version}", f"offjack.envs.{name}:env", kwargs=settings)
    pettingzoo.register("parallel", f"offjack/{name}-v{version}", f"offjack.envs.{name}:parallel_env", kwargs=settings)
    gymnasium.register(  # the entry points look the other seats' agents up by name
        f"offjack/{name.title()}-v{version}",
        entry_point="offjack.agents.seating:make_env",
        vector_entry_point=f"offjack.agents.seating:{vector_entry_point}",
        kwargs={"game": name} | settings,
    )


for _name in GAMES:
    _register(_name, version=0, encoding=1, vector_entry_point="make_vector_env")
    _register(_name, version=1, encoding=2, vector_entry_point="make_vector_env_v1")
