"""A released path, kept for the programs that import it. New games use `offjack.envs.kit`."""

from offjack.envs.faces.aec import PLAYERS, CardEnv, wrapped_env  # noqa: F401
