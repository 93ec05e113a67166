"""Running kernels as plain Python, under `NUMBA_DISABLE_JIT=1`, so that a debugger can step through them.

Numba widens small integers to 64 bits, and reads a row's fields as attributes. NumPy does neither, so arguments,
globals and new arrays are wrapped to behave as they do in compiled code.
"""

from collections.abc import Callable
from functools import cache, wraps
from types import FunctionType
from typing import Any

import numpy as np


class _Array(np.ndarray):
    """An array whose elements come out as Python's integers, or as `_Row`s."""

    def __getitem__(self, key: Any) -> Any:
        return _wrapped(np.asarray(self)[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        np.asarray(self)[key] = np.asarray(_unwrapped(value)).astype(self.dtype)  # wraps round, as machine code does

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


class _Row:
    def __init__(self, row: np.void) -> None:
        vars(self)["_row"] = row

    def __getattr__(self, name: str) -> Any:
        return _wrapped(self._row[name]) if name in self._row.dtype.names else _wrapping(getattr(self._row, name))

    def __setattr__(self, name: str, value: Any) -> None:
        self._row[name] = np.asarray(value).astype(self._row.dtype[name])

    def __getitem__(self, name: str) -> Any:
        return _wrapped(self._row[name])

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={self._row[name].tolist()}' for name in self._row.dtype.names)})"


class _NumPy:
    """NumPy, for the arrays that a kernel makes."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(np, name)
        return _wrapping(found) if name in ("empty", "zeros", "ones", "full", "arange") else found


def inline(function: Any) -> Callable[..., Any]:
    @cache
    def frozen() -> Callable[..., Any]:
        """The function with its globals wrapped. Numba, too, takes them as they are at the first call."""
        seen = {name: _NumPy() if value is np else _wrapped(value) for name, value in function.__globals__.items()}
        return _wrapping(FunctionType(function.__code__, seen, None, function.__defaults__, function.__closure__))

    return wraps(function)(lambda *arguments, **keywords: frozen()(*arguments, **keywords))


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    run = inline(function)
    return wraps(function)(lambda *arguments: _unwrapped(run(*arguments)))


def _wrapping(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **keywords: _wrapped(function(*map(_wrapped, arguments), **keywords))


def _wrapped(value: Any) -> Any:
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuV":
        return value.view(_Array)
    if type(value) is tuple:
        return tuple(map(_wrapped, value))
    return _Row(value) if isinstance(value, np.void) else value


def _unwrapped(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_unwrapped, value))
    return value._row if isinstance(value, _Row) else np.asarray(value) if isinstance(value, _Array) else value
