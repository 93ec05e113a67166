"""The sdist, the wheel built from it, and the wheel installed away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from offjack.eval import compare

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
PACKAGES = "runtime", "envs", "agents", "eval", "train", "checkpoints", "app"
LEFTOVERS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs")
NOT_CORE = {"ray", "fastapi", "starlette", "uvicorn", "httpx", "pytest", "hypothesis", "playwright", "open-spiel"}


def run(*command, **settings):
    finished = subprocess.run([*map(str, command)], capture_output=True, text=True, **settings)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def files_in(root, folders):
    return {
        path.relative_to(root).as_posix() for name in folders for path in (root / name).rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, so that no earlier build's leftovers can fill a gap."""
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("packaging") / "source", ignore=LEFTOVERS)


@pytest.fixture(scope="module")
def dist(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)
    return source / "dist"


@pytest.fixture(scope="module")
def wheel(dist):
    return next(dist.glob("*.whl"))


def test_the_wheel_holds_every_module_and_data_file(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {f"offjack/{name}" for name in files_in(source, PACKAGES)}
    assert held >= {f"offjack/{package}/py.typed" for package in PACKAGES}


def test_the_sdist_holds_all_that_make_needs(source, dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    needed = files_in(source, (*PACKAGES, "tests", "docs", "examples", "benchmarks"))
    assert not (needed | {"Makefile", "constraints.txt", "LICENSE"}) - held


def test_the_core_install_pulls_no_ray_web_or_test_package(wheel):
    built = metadata.PathDistribution(next(d for d in zipfile.Path(wheel).iterdir() if d.name.endswith(".dist-info")))
    pulled, waiting = set(), [built]
    while waiting:
        for need in map(Requirement, waiting.pop().requires or ()):
            if (not need.marker or need.marker.evaluate({"extra": ""})) and canonicalize_name(need.name) not in pulled:
                pulled.add(canonicalize_name(need.name))
                waiting.append(metadata.distribution(need.name))
    assert {"numba", "llvmlite"} <= pulled
    assert not pulled & NOT_CORE


def test_the_core_imports_nothing_that_only_unix_has(source):
    unix_only = re.compile(r"^\s*(import|from) (fcntl|resource|termios|pwd|grp)\b|\bos\.(fork|killpg|getuid)\b", re.M)
    modules = [name for name in files_in(source, PACKAGES) if name.endswith(".py")]
    assert not [name for name in modules if unix_only.search((source / name).read_text("utf-8"))]


@pytest.mark.skipif(os.name != "posix", reason="knows only the layout of a Unix venv")
def test_the_installed_wheel_runs_the_main_job_from_a_read_only_folder(wheel, tmp_path):
    """The new venv borrows this one's dependencies, but not its editable offjack, which only a .pth file finds."""
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-deps", "--no-index", wheel)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    installed = set(home.rglob("*"))
    settings = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "NUMBA"))}
    settings["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    where = run(home / "bin/python", "-B", "-c", "import offjack; print(*offjack.__path__)", cwd=tmp_path, env=settings)
    assert Path(where.strip()).is_relative_to(home)

    run("chmod", "-R", "a-w", home)
    try:
        job = "compare", "pitch", "learned", "ladder", "--deals=2000", "--json"
        printed = run(home / "bin/python", "-B", home / "bin/offjack", *job, cwd=tmp_path, env=settings)
        kernels = set((tmp_path / "cache").rglob("*"))
        run(home / "bin/python", "-B", home / "bin/offjack", *job, cwd=tmp_path, env=settings | {"PYTHONHASHSEED": "7"})
    finally:
        run("chmod", "-R", "u+w", home)
    assert len(kernels) > 5 and set((tmp_path / "cache").rglob("*")) == kernels, "a second run compiles nothing"
    assert json.loads(printed).items() > compare("pitch", "learned", "ladder", deals=2000).to_dict().items()
    assert set(home.rglob("*")) == installed  # root may write anywhere, so look as well


def test_what_we_reach_into_is_declared_and_capped():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["ray"])
    needs = {need.name: need.specifier for need in listed}
    assert "llvmlite" in needs and "99" not in needs["numba"]
    assert "0.15" not in needs["typer"] and "2.40" not in needs["ray"]  # `--help` crashes; no `ray get-auth-token`
    newest = max(minor for minor in range(11, 99) if f"3.{minor}" in SpecifierSet(project["requires-python"]))
    assert f"Python 3.11 to 3.{newest}" in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("make") or os.name != "posix", reason="needs make and a shell")
def test_the_torch_pin_never_blocks_an_install(source, tmp_path):
    """This Python's pip fails whenever it is given the pin."""
    python = shutil.copytree(source, tmp_path / "clone") / ".venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\ncase "$*" in *--constraint*) exit 1;; esac\n')
    python.chmod(0o755)
    run("make", ".venv/core", cwd=tmp_path / "clone")
    assert (tmp_path / "clone" / ".venv" / "core").exists()
