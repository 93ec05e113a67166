"""A released path, kept for the programs that import it. New games use `offjack.envs.kit`."""

from offjack.runtime.native.jit import constants, inline, kernel, on_first_compilation, unchecked  # noqa: F401
