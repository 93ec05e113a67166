"""How our code is compiled. With `NUMBA_DISABLE_JIT=1` nothing is, and the same code runs as plain Python."""

import gc
from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.core.typing import templates
from numba.extending import register_jitable

from offjack.runtime.native import plain
from offjack.runtime.native.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _PauseCollector(event.Listener):
    """The compiler makes millions of objects, and Python's garbage collector would add a tenth or more to its time."""

    def __init__(self) -> None:
        self._was_on: list[bool] = []  # compilations nest, under one lock

    def on_start(self, _: object) -> None:
        self._was_on.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: object) -> None:
        if self._was_on.pop():
            gc.enable()


event.register("numba:compile", _PauseCollector())


def inline(function: F) -> F:
    """Mark a function that Numba compiles into the kernels that call it.

    Args:
        function: A function of rows, arrays and numbers, in the subset of Python that Numba supports.

    Returns:
        The same function. Called from Python, it runs as Python.
    """
    if numba.config.DISABLE_JIT:
        return cast(F, plain.inline(function))
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def spliced(function: F) -> F:
    """As `inline`, for a thin wrapper around much code. Callers get its source, so LLVM sees that code once less."""
    return inline(function) if numba.config.DISABLE_JIT else cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile a loop over a batch: on first use, cached on disk, and running without the GIL."""
    if numba.config.DISABLE_JIT:
        return cast(F, plain.kernel(function))
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def lowers(twin: Callable[..., Any]) -> Callable[[F], F]:
    """Give a plain Python function its form inside kernels: a definition as `numba.extending.intrinsic` takes."""

    def register(definition: F) -> F:
        template = templates.make_intrinsic_template(twin, definition, twin.__name__, prefer_literal=True)
        templates.infer_global(twin, types.Function(templates.infer(template)))
        return definition

    return register


def constants(numbers: Mapping[str, int]) -> Any:
    """Numbers by name, in a form that kernels can read as `AT.name` at no cost."""
    make: Any = namedtuple
    return make("Constants", numbers)(**numbers)


def unchecked(compiled: Any, *examples: object) -> Any:
    """A kernel for arguments of exactly the examples' types. Not looking at them saves a microsecond a call."""
    return compiled if numba.config.DISABLE_JIT else compiled.compile(tuple(map(numba.typeof, examples)))
