"""Game records: their file formats, and their replay. The coach's public names are found here too."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from offjack.eval.records.files import read_record, write_record
from offjack.eval.records.record import Deal, Record

if TYPE_CHECKING:
    from offjack.eval.coach import Advice, Review, advise, review

__all__ = ["Advice", "Deal", "Record", "Review", "advise", "read_record", "review", "write_record"]


def __getattr__(name: str) -> Any:
    """The coach is built on the records, so it is imported only when one of its names is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("offjack.eval.coach"), name)
