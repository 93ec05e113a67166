"""Where two agents differ, and what each difference is worth."""

from offjack.eval.differences.pricing import diff
from offjack.eval.differences.result import Diff

__all__ = ["Diff", "diff"]
