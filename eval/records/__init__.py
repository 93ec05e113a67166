"""Game records: their file formats, and their replay."""

from offjack.eval.records.files import read_record, write_record
from offjack.eval.records.record import Deal, Record

__all__ = ["Deal", "Record", "read_record", "write_record"]
