"""How our code is compiled, and where the compiled code is kept.

Numba's own cache looks only at a kernel's file, so it misses an edit to a rule imported from another,
and it writes beside the source, which may be read-only. Here each kernel is kept in the user's cache
folder (or `NUMBA_CACHE_DIR`) under a fingerprint of its module and all that the module imports from us.
"""

import hashlib
import os
import re
import sys
import threading
from collections import namedtuple
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_dir

F = TypeVar("F", bound=Callable[..., Any])

_IMPORT = re.compile(rb"^from (offjack[\w.]*) import", re.MULTILINE)
_CONFIG_LOCK = threading.Lock()


def inline(function: F) -> F:
    """Mark a function of one row, or of plain numbers, that is compiled into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, error_model="numpy")(function))


def kernel(function: F, *parts: Callable[..., Any]) -> F:
    """Compile a loop over a batch: on first use, cached on disk, and running without the GIL.

    A loop written for any game closes over that game's `inline` functions; name them as `parts`.
    """
    modules = frozenset(part.__module__ for part in (function, *parts))
    function.__qualname__ = "_".join([function.__name__, *(_label(part) for part in parts)])
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with _CONFIG_LOCK:
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(Path(usual or user_cache_dir("offjack")) / _fingerprint(modules))
        try:
            with suppress(RuntimeError):  # no folder can be written: compile afresh in each process
                compiled.enable_caching()
                compiled._cache._index_key = partial(_cache_key, function)
        finally:
            numba.config.CACHE_DIR = usual
    return cast(F, compiled)


def constants(numbers: Mapping[str, int]) -> Any:
    """Numbers by name, in a form that kernels can read as `AT.name` at no cost."""
    make: Any = namedtuple
    return make("Constants", numbers)(**numbers)


def unchecked(compiled: Any, *examples: object) -> Any:
    """A kernel for arguments of exactly the examples' types. Not looking at them saves a microsecond a call."""
    return compiled.compile(tuple(map(numba.typeof, examples)))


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


def _cache_key(function: Callable[..., Any], signature: Any, codegen: Any) -> tuple[Any, ...]:
    """Numba's own key pickles the functions that a kernel closes over, and those bytes vary from run to run.

    The folder and the kernel's name already stand for the functions, so only the numbers are kept.
    """
    closed_over = [cell.cell_contents for cell in function.__closure__ or ()]
    return signature, codegen.magic_tuple(), tuple(value for value in closed_over if isinstance(value, int))


def _label(function: Callable[..., Any]) -> str:
    return hashlib.sha256(f"{function.__module__}.{function.__name__}".encode()).hexdigest()[:6]


@cache
def _source(module: str) -> bytes:
    path = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    if not path.is_file():
        return os.urandom(16)  # typed at a prompt, so we cannot tell when it changes
    return b"" if path.name == "__init__.py" else path.read_bytes()


@cache
def _fingerprint(modules: frozenset[str]) -> str:
    found, waiting = set(modules), list(modules)
    while waiting:
        imported = {name.decode() for name in _IMPORT.findall(_source(waiting.pop()))}
        waiting += (imported & sys.modules.keys()) - found
        found |= imported & sys.modules.keys()
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for name in sorted(found):
        digest.update(_source(name))
    return digest.hexdigest()[:16]
