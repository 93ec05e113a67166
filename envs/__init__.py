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

for _name in GAMES:
    pettingzoo.register("aec", f"offjack/{_name}-v0", entry_point=f"offjack.envs.{_name}:env")
    gymnasium.register(  # the entry points look the other seats' agents up by name
        f"offjack/{_name.title()}-v0",
        entry_point="offjack.agents.seating:make_env",
        vector_entry_point="offjack.agents.seating:make_vector_env",
        kwargs={"game": _name},
    )
