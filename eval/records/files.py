"""Reading and writing the record of either game."""

import json
import os
import re
from pathlib import Path
from typing import Any

from offjack.envs.game import GAMES
from offjack.eval.records import matches
from offjack.eval.records.document import Document
from offjack.eval.records.json_text import WHAT_WE_READ, fold, parse_json
from offjack.eval.records.matches import MatchRecord
from offjack.eval.records.record import Record
from offjack.eval.records.replay import replay
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.documents import validate
from offjack.runtime.errors import InputError, blame, quote
from offjack.runtime.files import decode, read_bytes, write_atomically

MAX_BYTES = 5_000_000


def read_record(path: str | os.PathLike[str]) -> Record:
    """The record in an EGN file or a Pitch record, checked against the rules."""
    return _one_game(read_file(path), f"{path}: ")


def parse_record(data: bytes) -> Record:
    return _one_game(parse_file(data))


def read_file(path: str | os.PathLike[str]) -> Record | MatchRecord:
    """One game, or a match of several."""
    data = read_bytes(Path(path), MAX_BYTES)
    with blame(str(path)):
        return parse_file(data)


def parse_file(data: bytes) -> Record | MatchRecord:
    content = parse_json(decode(data, f"it is no record that we read, as {WHAT_WE_READ}"))
    is_match = fold(str(_file_type(content))) == fold(matches.FILE_TYPE)
    return matches.read(content, _read_game) if is_match else _read_game(content)


def _one_game(found: Record | MatchRecord, place: str = "") -> Record:
    if isinstance(found, MatchRecord):
        raise InputError(f"{place}it is a match of {len(found.games)} games, not one game: open it with offjack review")
    return found


def _file_type(content: dict[str, Any]) -> object:
    return next((value for key, value in content.items() if fold(key) == "filetype"), None)


def _read_game(content: dict[str, Any]) -> Record:
    kind = _file_type(content)
    for book in map(scorebook_of, GAMES):
        if fold(str(kind)) == fold(book.file_type):
            record = book.read(validate(Document, content))
            replay(record)
            return record
    raise InputError(f"its fileType is {'missing' if kind is None else quote(kind)}: {WHAT_WE_READ}")


def write_record(record: Record, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path} is already there: choose another name")
    write_atomically(Path(path), record_text(record))


def record_text(record: Record) -> str:
    """Indented JSON, with each hand and trick on one line."""
    text = json.dumps(scorebook_of(record.game).write(record), indent=2, ensure_ascii=False)
    flat_list = re.compile(r"\[\n(?: *(?:\"\w*\"|\"-\"|-?\d+|null),?\n)+ *\]")
    return flat_list.sub(lambda found: json.dumps(json.loads(found[0]), ensure_ascii=False), text) + "\n"
