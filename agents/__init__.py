"""Whatever chooses an action: rule files, networks, the sampling bot and the solver."""

from offjack.agents.base import Agent, AgentError
from offjack.agents.functions import Turn
from offjack.agents.registry import load
from offjack.agents.search import Search, Valuation
from offjack.agents.solver import solve

__all__ = ["Agent", "AgentError", "Search", "Turn", "Valuation", "load", "solve"]
