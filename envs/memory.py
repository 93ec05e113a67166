"""A released path, kept for the programs that import it. New games use `offjack.envs.kit`."""

from offjack.runtime.native.memory import add_to_set, borrowed, bytes_within, copy_of, index, mark_set  # noqa: F401
