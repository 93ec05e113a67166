"""Whatever chooses an action: rule files, networks, the sampling bot and the solver."""

from offjack.agents.base import Agent, AgentError
from offjack.agents.conversion import export_onnx, save_checkpoint, to_torch
from offjack.agents.registry import Search, load
from offjack.agents.search.bot import Valuation
from offjack.agents.search.solver import solve
from offjack.agents.turns import Turn
from offjack.agents.wrappers import Sampled

__all__ = [
    "Agent",
    "AgentError",
    "Sampled",
    "Search",
    "Turn",
    "Valuation",
    "export_onnx",
    "load",
    "save_checkpoint",
    "solve",
    "to_torch",
]
