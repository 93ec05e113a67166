"""How our code is compiled. With `NUMBA_DISABLE_JIT=1` nothing is, and the same code runs as plain Python."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.typing import templates
from numba.extending import register_jitable

from offjack.runtime.native import plain
from offjack.runtime.native.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])


def inline(function: F) -> F:
    """Mark a function of one row, or of plain numbers, that is compiled into the kernels that call it."""
    if numba.config.DISABLE_JIT:
        return cast(F, plain.inline(function))
    return cast(F, register_jitable(forceinline=True, error_model="numpy")(function))


def kernel(function: F) -> F:
    """Compile a loop over a batch: on first use, cached on disk, and running without the GIL."""
    if numba.config.DISABLE_JIT:
        return cast(F, plain.kernel(function))
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def lowers(twin: Callable[..., Any]) -> Callable[[F], F]:
    """Give a plain Python function its form inside kernels: a definition as `numba.extending.intrinsic` takes."""

    def register(definition: F) -> F:
        template = templates.make_intrinsic_template(twin, definition, twin.__name__, prefer_literal=True)
        templates.infer_global(twin, numba.types.Function(templates.infer(template)))
        return definition

    return register


def constants(numbers: Mapping[str, int]) -> Any:
    """Numbers by name, in a form that kernels can read as `AT.name` at no cost."""
    make: Any = namedtuple
    return make("Constants", numbers)(**numbers)


def unchecked(compiled: Any, *examples: object) -> Any:
    """A kernel for arguments of exactly the examples' types. Not looking at them saves a microsecond a call."""
    return compiled if numba.config.DISABLE_JIT else compiled.compile(tuple(map(numba.typeof, examples)))


def on_first_compilation(announce: Callable[[], None]) -> None:
    """Call `announce` once, if ever a kernel is not found in the cache."""

    class Listener(event.Listener):
        heard = False

        def on_start(self, _: object) -> None:
            if not self.heard:
                self.heard = True
                announce()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
