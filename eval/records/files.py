"""Reading and writing the record of either game."""

import json
import os
import re
from pathlib import Path

from offjack.envs.game import GAMES
from offjack.eval.records.document import Document
from offjack.eval.records.json_text import fold, parse_json
from offjack.eval.records.record import Record
from offjack.eval.records.replay import replay
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.documents import validate
from offjack.runtime.errors import InputError, blame, quote
from offjack.runtime.files import decode, read_bytes, write_atomically

MAX_BYTES = 5_000_000


def read_record(path: str | os.PathLike[str]) -> Record:
    """The record in an EGN file or a Pitch record, checked against the rules."""
    data = read_bytes(Path(path), MAX_BYTES)
    with blame(str(path)):
        return parse_record(data)


def parse_record(data: bytes) -> Record:
    content = parse_json(decode(data))
    kind = next((value for key, value in content.items() if fold(key) == "filetype"), None)
    books = [scorebook_of(game) for game in GAMES]
    for book in books:
        if fold(str(kind)) == fold(book.file_type):
            record = book.read(validate(Document, content))
            replay(record)
            return record
    known = " or ".join(repr(book.file_type) for book in books)
    raise InputError(f"its fileType is {'missing' if kind is None else quote(kind)}: offjack reads {known}")


def write_record(record: Record, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path} is already there: choose another name")
    write_atomically(Path(path), record_text(record))


def record_text(record: Record) -> str:
    """Indented JSON, with each hand and trick on one line."""
    text = json.dumps(scorebook_of(record.game).write(record), indent=2, ensure_ascii=False)
    flat_list = re.compile(r"\[\n(?: *(?:\"\w*\"|\"-\"|-?\d+|null),?\n)+ *\]")
    return flat_list.sub(lambda found: json.dumps(json.loads(found[0]), ensure_ascii=False), text) + "\n"
