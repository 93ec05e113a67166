"""A released path, kept for the programs that import it. New games use `offjack.envs.kit`."""

from offjack.runtime.native.bits import above, below, count, either, has, highest, lowest, nth  # noqa: F401
