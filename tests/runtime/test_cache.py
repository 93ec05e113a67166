"""The kernel cache, from new processes: it never runs stale or foreign code, and it heals."""

import gc
import os
import subprocess
import sys
import time

import numba
import numpy as np
import pytest
from numba.extending import overload

from offjack.runtime.native import cache
from offjack.runtime.native.jit import inline, kernel

pytestmark = pytest.mark.slow

RULES = """
import sibling
from sibling import LIMIT, TABLE, helper
from offjack.runtime.native.cache import PROGRESS
from offjack.runtime.native.jit import inline, kernel

@inline
def rule(n):
    return n + 1000 + LIMIT + TABLE[1] + sibling.OTHER + helper()

@kernel
def loop(n):
    return rule(n)

PROGRESS.always = True
print(loop(0))
"""
SIBLING = """
import numpy as np
from offjack.runtime.native.jit import inline

LIMIT, TABLE, OTHER = 1, np.array([0, 10]), 100

@inline
def helper():
    return 10000
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "sibling.py").write_text(SIBLING)

    def run(before="", **settings):
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | settings
        command = [sys.executable, "-B", "-c", f"{before}\nimport rules"]
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        run.warnings = done.stderr
        return ["compiled"] * done.stderr.count("Compiling") + done.stdout.split()

    return run


def edit(path, old, new):
    """With the size and date unchanged, as a quick edit can leave them."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_any_edit_is_seen_and_nothing_else_compiles(run, tmp_path):
    assert run() == ["compiled", "11111"]
    for old, new, result in [("= 1,", "= 2,", 11112), ("10]", "20]", 11122), ("100\n", "200\n", 11222)]:
        edit(tmp_path / "sibling.py", old, new)
        assert run() == ["compiled", str(result)]
    edit(tmp_path / "sibling.py", "10000", "20000")
    assert run() == ["compiled", "21222"]
    edit(tmp_path / "rules.py", "@inline", "# A remark.\n@inline")
    assert run(PYTHONHASHSEED="7") == ["21222"]


def test_a_kernel_that_has_moved_does_not_look_for_its_old_module(run, tmp_path):
    (tmp_path / "rules.py").rename(tmp_path / "old.py")
    (tmp_path / "rules.py").write_text("import old")
    run()
    (tmp_path / "old.py").replace(tmp_path / "rules.py")
    assert run()[-1] == "11111"


def test_an_edit_is_seen_when_the_cache_cannot_be_written(run, tmp_path):
    (tmp_path / "a file").touch()
    nowhere = str(tmp_path / "a file" / "cache")
    assert run(NUMBA_CACHE_DIR=nowhere) == ["compiled", "11111"]
    edit(tmp_path / "rules.py", "1000", "2000")
    assert run(NUMBA_CACHE_DIR=nowhere) == ["compiled", "12111"]
    assert run.warnings.count("set NUMBA_CACHE_DIR") == 1
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_only_costs_time(run, tmp_path):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))") == ["compiled", "11111"]
    assert not cached(tmp_path)


def test_a_damaged_file_is_compiled_again_and_replaced(run, tmp_path):
    run()
    for damage in lambda _: b"", lambda data: data[:-50], lambda data: data[:600] + bytes(1500) + data[2100:]:
        for path in cached(tmp_path):
            path.write_bytes(damage(path.read_bytes()))
        assert run() == ["compiled", "11111"]
    assert run() == ["11111"]


def test_code_for_another_processor_is_never_loaded(run, tmp_path):
    """Even if its file ends up under our name, as when two machines that share a folder race."""
    run()
    (ours,) = (path for path in cached(tmp_path) if path.suffix != ".nbi")
    assert run(NUMBA_CPU_NAME="generic") == ["compiled", "11111"]
    (theirs,) = (path for path in cached(tmp_path) if path.suffix != ".nbi" and path != ours)
    ours.write_bytes(theirs.read_bytes())
    assert run() == ["compiled", "11111"]


def test_a_kernel_that_nobody_has_used_for_a_month_leaves(run, tmp_path):
    def age(days):
        for path in cached(tmp_path):
            os.utime(path, (time.time() - days * 24 * 3600,) * 2)

    run()
    (used,) = cached(tmp_path)
    unused, foreign = used.with_name("old-" + "0" * 32), used.with_name("notes.txt")
    unused.touch()
    foreign.touch()
    age(31)
    assert run() == ["11111"]
    edit(tmp_path / "rules.py", "1000", "2000")
    run()
    assert used.exists() and foreign.exists() and not unused.exists()


@pytest.mark.skipif(os.cpu_count() == 1, reason="needs a second core")
def test_a_second_process_compiles_ahead(run, tmp_path):
    ahead = f"import sys; sys.path.append({str(tmp_path)!r}); import rules; open('ready', 'w')"
    first_miss = f"""
import os, time
from offjack.runtime.native import cache, jit
cache.PROGRESS.ahead = {ahead!r}
jit.kernel(lambda: 1)()
deadline = time.time() + 100
while not os.path.exists("ready") and time.time() < deadline:
    time.sleep(0.1)
"""
    assert run(first_miss) == ["11111"]


def test_progress_is_told_every_few_seconds(monkeypatch, capsys):
    progress = cache.Progress()
    progress.always = True
    for now, name in (100, "deal"), (101, "take"), (106, "observe"):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        progress.report(name)
    assert capsys.readouterr().err.splitlines()[1:] == ["Compiling kernel 3, observe."]


@pytest.mark.parametrize("before", [True, False])
def test_the_garbage_collector_pauses_for_a_compilation_even_if_that_fails(before):
    def unknown(): ...

    during = []
    overload(unknown)(lambda: during.append(gc.isenabled()))
    nested = inline(lambda: unknown())
    (gc.enable if before else gc.disable)()
    try:
        with pytest.raises(numba.TypingError):
            kernel(lambda: nested())()
        assert set(during) == {False} and gc.isenabled() == before
    finally:
        gc.enable()


def test_closures_of_one_function_get_their_own_code(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def make(size):
        part = inline(lambda: np.sum(np.asarray(size)))
        return kernel(lambda: part())

    for _ in range(2):  # compiled, and then loaded
        assert [make(size)() for size in (24, 32, np.array([1, 2]), np.array([1, 3]))] == [24, 32, 3, 4]


def test_the_same_rules_from_a_module_that_is_gone_are_not_loaded(tmp_path):
    (tmp_path / "first.py").write_text(
        "import numpy as np\nfrom offjack.runtime.native.jit import kernel\n@kernel\ndef rule(n): return np.ones(n)"
    )
    (tmp_path / "loops.py").write_text(
        "from offjack.runtime.native.jit import kernel\ndef loop(rule): return kernel(lambda n: rule(n).sum())"
    )
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for rule in ["runpy.run_path('first.py')['rule']"] * 2 + ["__import__('first').rule"]:
        command = [sys.executable, "-B", "-c", f"import loops, runpy; print(loops.loop({rule})(3))"]
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.stdout == "3.0\n", done.stderr
