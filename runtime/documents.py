"""Reading TOML that users write, and checking any document against a model, with one line for each fault."""

import tomllib
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from offjack.runtime.errors import InputError, quote, unknown

Model = TypeVar("Model", bound=BaseModel)

MAX_TOML_BYTES = 100_000
_MAX_TOML_DOTS = 100
_TYPOGRAPHY = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None})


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
    if isinstance(value, int) and value.bit_length() > 64:
        raise InputError("a number is too large for TOML's 64 bits: shorten it")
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
