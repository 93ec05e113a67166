"""The last release, taken from git, as the peer of a benchmark."""

import io
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path

from offjack.agents import Agent, Search, load
from offjack.envs import Game

RELEASE = "9d1caae"
PACKAGES = "envs", "agents", "eval", "train", "checkpoints", "app"
BEST = {"samples": 160, "inference": 4, "caution": 1.0, "race": True}


@cache
def checkout() -> Path:
    """A folder that holds the release's package. It is always the same one, so that its kernels stay cached."""
    folder = Path(__file__).parents[1] / "runs" / f"release-{RELEASE}"
    if not folder.exists():
        command = ["git", "archive", "--prefix=offjack/", RELEASE, *PACKAGES]
        archive = subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[1]).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        (folder / "offjack" / "__init__.py").touch()
    return folder


def run_released(*arguments: str) -> str:
    """What Python prints with these arguments, when `offjack` is the release."""
    settings = os.environ | {"PYTHONPATH": str(checkout())}
    return subprocess.run(
        [sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True, env=settings
    ).stdout


def released(game: Game, name: str) -> Agent:
    """Its `net`, `learned` or `best`: its weights and its settings, in today's code."""
    if name == "best":
        return Search(game, released(game, "net"), **BEST, name="the released best")
    agent = load(game, checkout() / "offjack" / "checkpoints" / f"{game.name}-{name}.safetensors")
    network = getattr(agent, "bidder", agent)
    agent.name, network.pools_equals, network.trained_under = f"the released {name}", False, {}
    return agent
