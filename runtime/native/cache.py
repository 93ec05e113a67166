"""Where compiled kernels are kept: one file each, in `NUMBA_CACHE_DIR` or else the user's cache folder.

Numba's own cache looks only at the date of a kernel's file, and trusts what it reads. Here a file's name is a hash of
all that the machine code depends on, and its content has a checksum. So stale or foreign code is never found, and a
damaged file is compiled afresh. There is no index for two processes to race over. A file's date says when it was last
used, and a process that compiles deletes those that have not been for a month.
"""

import atexit
import hashlib
import os
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, Popen
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from platformdirs import user_cache_dir

from offjack.runtime.files import write_atomically
from offjack.runtime.native.fingerprint import fingerprint

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_UNUSED_SECONDS = 30 * 24 * 3600
_REPORT_SECONDS = 4


class Progress:
    """Hears of each kernel that must be compiled, and says so on standard error every few seconds."""

    def __init__(self) -> None:
        self.always = False
        """Whether to say it where standard error is no terminal, too."""
        self.ahead = ""
        """A program for a second process to run at the first miss. What it compiles is then found in the cache."""
        self._count, self._last_report = 0, 0.0

    def report(self, name: str) -> None:
        self._count += 1
        if self._count == 1 and self.ahead and (os.cpu_count() or 1) > 1:
            helper = Popen([sys.executable, "-BPc", self.ahead], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
            atexit.register(helper.kill)
        if (self.always or os.isatty(2)) and time.time() > self._last_report + _REPORT_SECONDS:
            first = "Compiling kernels. This happens once, and they are kept."
            print(f"Compiling kernel {self._count}, {name}." if self._last_report else first, file=sys.stderr)
            self._last_report = time.time()


PROGRESS = Progress()


class KernelCache(NullCache):
    """Takes the place of a dispatcher's cache. Numba calls `load_overload`, and on a miss compiles and saves."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._paths: dict[Any, Path] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._paths[signature] = self._path(signature, context.codegen())
        with suppress(OSError):  # it is missing, or the folder is read-only
            os.utime(path)
        with suppress(OSError, ImportError):  # it may call a module that cannot be imported, such as a script
            content = path.read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(path, code):
                return CompileResult._rebuild(context, *pickle.loads(code))
        PROGRESS.report(self._function.__name__.strip("<_>"))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.lifted or compiled.library.has_dynamic_globals:  # it holds addresses in this process
            return
        path, code = self._paths[signature], serialize.dumps(compiled._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, _checksum(path, code) + code)
        except OSError as error:
            _warn_once(path.parent, error.strerror)
        _delete_unused(path.parent)

    def _path(self, signature: Any, codegen: Any) -> Path:
        name, source = self._function.__name__, fingerprint(self._function)
        # Symbols are named after the function, and all loaded kernels share one table of them.
        self._function.__qualname__ = f"{name}_{source[:16]}"
        tools = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        flags = numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.DEBUGINFO_DEFAULT
        home = self._function.__module__  # loading a kernel imports it
        key = hashlib.sha256(repr((source, home, str(signature), codegen.magic_tuple(), tools, flags)).encode())
        return cache_folder() / "kernels" / f"{name.strip('<_>')}-{key.hexdigest()[:32]}"


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_dir("offjack"))


def _checksum(path: Path, code: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + code).digest()


@cache
def _delete_unused(folder: Path) -> None:
    for path in folder.glob("*-" + "[0-9a-f]" * 32):
        with suppress(OSError):  # another process was first, or the file is another user's
            if time.time() > path.stat().st_mtime + _UNUSED_SECONDS:
                path.unlink()


@cache
def _warn_once(folder: Path, cause: str) -> None:
    remedy = "set NUMBA_CACHE_DIR to a folder that can be written"
    warnings.warn(f"cannot keep kernels in {folder} ({cause}), so each run compiles them: {remedy}", stacklevel=1)
