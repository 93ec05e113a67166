"""A released path, kept for the programs that import it."""

from offjack.agents.networks.mlp import mlp, module_of  # noqa: F401
from offjack.agents.networks.modules import Network, evaluating, weights_of  # noqa: F401
