"""Whatever chooses an action: rule files, networks, the sampling bot and the solver."""

from offjack.agents.base import Agent, AgentError
from offjack.agents.functions import Turn
from offjack.agents.registry import Search, load
from offjack.agents.search.bot import Valuation
from offjack.agents.search.solver import solve

__all__ = ["Agent", "AgentError", "Search", "Turn", "Valuation", "load", "solve"]
