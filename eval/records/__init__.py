"""Game records, and the sampling bot's opinion of a position or of a whole record."""

from offjack.eval.records.advice import Advice, advise
from offjack.eval.records.files import read_record, write_record
from offjack.eval.records.grading import review
from offjack.eval.records.record import Deal, Record
from offjack.eval.records.verdicts import Review

__all__ = ["Advice", "Deal", "Record", "Review", "advise", "read_record", "review", "write_record"]
