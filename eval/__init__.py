"""Duplicate matches and their statistics."""

from offjack.eval.among_strangers import strangers
from offjack.eval.comparison import Comparison, compare
from offjack.eval.differences import Diff, diff
from offjack.eval.gating import gate
from offjack.eval.leagues import league

__all__ = ["Comparison", "Diff", "compare", "diff", "gate", "league", "strangers"]
