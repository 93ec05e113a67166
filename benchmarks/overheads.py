"""What the general paths cost: `diff` beside `compare`, and a user's module beside the default model.

python benchmarks/overheads.py
"""

import resource
import tempfile
from collections.abc import Callable
from functools import partial

import torch
from timing import duration
from torch import nn

from offjack.envs import GAMES
from offjack.eval import compare, diff
from offjack.train import train

MATCHES = [
    ("euchre", "learned", "better", "basic", 200_000),
    ("pitch", "learned", "ladder", "basic", 100_000),
    ("pitch", "ladder", "never", "basic", 1_000_000),
    ("euchre", "net", "better", "own", 50_000),
    ("euchre", "better", "simple", "basic", 20_000),
]
SETTINGS = {"updates": 4, "warm_up": 0, "look_ahead": 1.0, "monitor_deals": 1, "precision": "float32"}


class OurShape(nn.Module):
    """The default model's layers, in a class of its own, so that it does not get the compiled pass."""

    def __init__(self, observation_size: int, actions: int) -> None:
        super().__init__()
        widths = observation_size, 192, 128, 128, actions
        self.layers = nn.ModuleList(map(nn.Linear, widths, widths[1:]))

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        for layer in self.layers[:-1]:
            signal = layer(signal).relu_()
        return self.layers[-1](signal)


def best_times(*works: Callable[[], object]) -> list[float]:
    """They take turns. The first round also compiles."""
    return [min(times) for times in zip(*([duration(work) for work in works] for _ in range(3)), strict=True)]


def short_run(game: str, model: type[nn.Module] | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        train(game, "play", folder, SETTINGS, model=model, workers=1)


if __name__ == "__main__":
    for game, a, b, play, deals in MATCHES:
        plain, split = best_times(*(partial(run, game, a, b, play=play, deals=deals) for run in (compare, diff)))
        print(
            f"{game} {a} {b}, {play} play, {deals:,} deals: compare {plain:.2f} s, diff {split / plain:.2f}x that",
            flush=True,
        )
    for game in GAMES:
        ours, theirs = best_times(partial(short_run, game, None), partial(short_run, game, OurShape))
        print(f"{game}: a user's module trains at {ours / theirs:.2f} of the default's speed", flush=True)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
