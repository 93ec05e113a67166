"""Reading the files that users write, and writing files so that a crash loses nothing."""

import codecs
import os
import secrets
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from offjack.envs.errors import InputError, quote, unknown

Model = TypeVar("Model", bound=BaseModel)

MAX_TOML_BYTES = 100_000
MAX_NETWORK_BYTES = 500_000_000
_MAX_TOML_DOTS = 100
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None})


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


def parse_toml(text: str) -> dict[str, Any]:
    if any(line.partition("=")[0].count(".") > _MAX_TOML_DOTS for line in text.split("\n") if line[:1] != "#"):
        raise InputError("keys are nested too deeply: flatten them")
    try:
        return lower_keys(tomllib.loads(text.translate(_TYPOGRAPHY)))
    except tomllib.TOMLDecodeError as error:
        curly = "; use straight quotes, not curly ones" if set(text) & set("“”") else ""
        raise InputError(f"not valid TOML: {error}{curly}") from None
    except RecursionError:
        raise InputError("lists are nested too deeply: flatten them") from None
    except ValueError as error:
        raise InputError(str(error).partition(";")[0]) from None


def lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered = {key.strip().lower(): lower_keys(item) for key, item in value.items()}
    if len(lowered) < len(value):
        raise InputError(f"two keys differ only in letter case among {quote(list(value))}: keep one")
    return lowered


def validate(model: type[Model], data: Any) -> Model:
    """Check data against a model. The first fault is reported in one line."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
                raise unknown("key", fault["loc"][0], model.model_fields) from None
        raise explain(error) from None


def explain(error: ValidationError) -> InputError:
    fault = error.errors()[0]
    where = quote(".".join(map(str, fault["loc"]))) if fault["loc"] else "the content"
    if fault["type"] == "missing":
        return InputError(f"{where} is missing: add it")
    return InputError(f"{where} cannot be {quote(fault['input'])}: {fault['msg'][0].lower()}{fault['msg'][1:]}")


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
