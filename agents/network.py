"""A released path, kept for the programs that import it."""

from offjack.agents.networks.modules import Network, evaluating, mlp, module_of, weights_of  # noqa: F401
