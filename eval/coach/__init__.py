"""The bot's opinion, for people: advice on a position, and the review of a record."""

from offjack.eval.coach.advice import Advice, advise
from offjack.eval.coach.grading import review
from offjack.eval.coach.verdicts import Review

__all__ = ["Advice", "Review", "advise", "review"]
