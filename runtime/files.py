"""Reading the files that users write, and writing files so that a crash loses nothing."""

import codecs
import os
import secrets
from pathlib import Path

from offjack.runtime.errors import InputError, quote


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "not a usable path"
        raise InputError(f"cannot read {quote(str(path), 200)}: {cause}; check the path") from None
    if len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit:,} bytes: check that it is the right file")
    return data


def decode(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 or Windows-1252, with or without a BOM, with any line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        except UnicodeDecodeError:
            continue
    raise InputError("this is not text: save it as UTF-8")


def check_format(found: object, newest: int) -> None:
    """Refuse a file that a later release wrote."""
    if isinstance(found, int) and found > newest:
        raise InputError(f"it is in format {quote(found)}, and this release reads up to {newest}: upgrade offjack")


def write_atomically(path: Path, content: str | bytes) -> None:
    """After a crash or a full disk, `path` holds either all of the old content or all of the new."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
