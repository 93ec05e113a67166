"""CSV for spreadsheets, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from offjack.runtime.errors import printable


def csv_bytes(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], header: bool = True) -> bytes:
    """The header comes with a BOM, without which Excel misreads UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
    if header:
        writer.writerow({column: _cell(column) for column in columns})
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig" if header else "utf-8")


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that starts as a formula does, and a terminal would obey a control character."""
    if not isinstance(value, str):
        return value
    return "'" * (value.lstrip()[:1] in tuple("=+-@")) + printable(value)
