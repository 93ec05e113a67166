"""A hash of all the code and constants that a kernel is compiled from.

It is taken from the live objects, as the compiler sees them, and not from files. So it follows closures, constants
from any module and code typed at a prompt, and a change to a comment alters nothing.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from enum import Enum, EnumType
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.types import Type
from numba.core.typing.templates import builtin_registry

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "llvmlite"}  # the cache's key holds their versions

Part = str | FunctionType
"""A piece of a description, or a function that has a description of its own."""


def fingerprint(function: Any) -> str:
    digest, functions = hashlib.sha256(), [function]
    for each in functions:  # the list grows as calls are found
        for part in _description(each):
            if isinstance(part, FunctionType) and part not in functions:
                functions.append(part)
            digest.update(f"{part if isinstance(part, str) else functions.index(part)}\0".encode())
    return digest.hexdigest()


@cache
def _description(function: FunctionType) -> tuple[Part, ...]:
    """Taken once: Numba, too, goes on using a function as it was when first compiled."""
    names = sorted(set(_names(function.__code__)))
    read = {name: function.__globals__[name] for name in names if name in function.__globals__}
    closed_over = [cell.cell_contents for cell in function.__closure__ or ()]
    defaults = function.__defaults__, function.__kwdefaults__
    return tuple(_describe([function.__code__, defaults, read, closed_over, list(_native_forms(function))], names))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _native_forms(function: Callable[..., Any]) -> Iterator[object]:
    """What Numba compiles in a function's place: its overloads and intrinsics, and their options."""
    for kind in (kind for value, kind in builtin_registry.globals if value is function):
        for template in getattr(kind, "templates", ()):
            yield [getattr(template, name, None) for name in ("_overload_func", "_definition_func", "_jit_options")]


def _describe(value: Any, names: list[str]) -> Iterator[Part]:
    """`names` are the attributes that the code may read from a module."""
    yield type(value).__name__
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.strides} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, names)
    elif isinstance(value, dict):
        yield from _describe(list(value.items()), names)
    elif isinstance(value, set | frozenset):
        yield from _describe(sorted(value, key=repr), names)
    elif isinstance(value, CodeType):
        shape = value.co_varnames, value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable
        yield from _describe([value.co_code, value.co_consts, value.co_names, shape], names)
    elif isinstance(value, ModuleType):
        own = {} if _in_library(value.__name__) else {n: vars(value)[n] for n in names if n in vars(value)}
        yield from _describe([value.__name__, own], [name for name in names if name not in own])
    elif isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__name__}" if _in_library(value.__module__) else value
    elif hasattr(value, "__wrapped__"):  # another kernel, or a cached function
        yield from _describe([value.__wrapped__, getattr(value, "targetoptions", None)], names)
    elif isinstance(value, EnumType):
        yield repr(list(value))
    else:
        # What cannot be described is taken to differ in every process. That costs time, and is never wrong.
        yield repr(value) if _told_by_repr(value) else os.urandom(16).hex()


def _told_by_repr(value: object) -> bool:
    kind = value if isinstance(value, type) else type(value)
    known = _in_library(kind.__module__) or issubclass(kind, Enum | Exception | Type)
    return known and " at 0x" not in repr(value)


def _in_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES
