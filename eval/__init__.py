"""Duplicate matches and their statistics."""

from offjack.eval.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]
