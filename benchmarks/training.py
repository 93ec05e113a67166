"""How training scales with cores, where an update's time goes, and what a module or a loss of your own costs.

    python benchmarks/training.py GAME [UPDATES] [WORKERS]

Each row is a default run, once on one worker and once on WORKERS, by default all the cores. A run from `net` stands for
the end of a long one, when few actions are worth trying.
"""

import resource
import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from timing import rates
from torch import Tensor, nn

from offjack.agents import load, save_checkpoint, to_torch
from offjack.runtime.pool import cores, one_torch_thread
from offjack.train import PlaySettings, policy_gradient, train
from offjack.train.stages import prepare

PHASES = "play", "gradient", "muon", "monitor", "serial"
CORES = 16
STEP_CORES = 2  # that one step's slices, or its blocks for Muon, are sure to keep busy


class Own(nn.Module):
    """`net`, in a form that the trainer does not know for one of ours."""

    def __init__(self, game: str) -> None:
        super().__init__()
        self.body = to_torch(game, "net")

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        return self.body(observation)


def timed(game: str, stage: str, settings: dict[str, object], workers: int, **code: Any) -> dict[str, float]:
    """Deals a second, and each phase's share of the time, from the run's own curves."""
    with tempfile.TemporaryDirectory() as folder:
        train(game, stage, folder, settings, workers=workers, **code)
        events = EventAccumulator(str(Path(folder, "tensorboard"))).Reload()
        tags = [tag for tag in events.Tags()["scalars"] if tag.startswith("time/")]
        found = {tag.removeprefix("time/"): {point.step: point.value for point in events.Scalars(tag)} for tag in tags}
    seconds = {step: 1 / speed for step, speed in found.pop("deals_per_second").items()}
    shares = {phase: sum(share * seconds[step] for step, share in found.get(phase, {}).items()) for phase in PHASES}
    return {"speed": 1 / np.mean(list(seconds.values()))} | {p: s / sum(seconds.values()) for p, s in shares.items()}


def projected(shares: dict[str, float]) -> float:
    """Amdahl's law, unless the chain of optimizer steps is the longer."""
    steps = (shares["gradient"] + shares["muon"]) / STEP_CORES
    return 1 / (shares["serial"] + max((1 - shares["serial"]) / CORES, steps))


def ppo_over_peer(game: str) -> float:
    """Decisions learned from a second by PPO, over MaskablePPO's on our Gymnasium env with the same networks."""
    settings = PlaySettings(look_ahead=0, ramp_up=0)
    learner = prepare(game, "play", Path("unused"), settings, {}, workers=1).learner
    shapes = {"pi": list(settings.hidden), "vf": list(settings.critic_hidden)}
    options = {"n_steps": 512, "batch_size": settings.minibatch, "n_epochs": 1}
    envs = DummyVecEnv([lambda: gymnasium.make(f"offjack/{game.title()}-v1")] * 16)
    peer = MaskablePPO(
        "MultiInputPolicy", envs, policy_kwargs={"net_arch": shapes, "activation_fn": nn.ReLU}, **options
    )
    with one_torch_thread():
        ours, theirs = rates(
            lambda: learner.update(1)["batch/decisions"], lambda: peer.learn(8192).num_timesteps, rounds=2
        )
    return ours / theirs


def main(game: str, updates: int = 10, workers: int = cores()) -> None:
    print(f"| {game} | deals a second | {workers} workers | {' | '.join(PHASES)} | {CORES} cores, projected |")
    print("| --- " * (4 + len(PHASES)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        own = save_checkpoint(game, load(game, Own(game)), Path(folder, "own.safetensors"))
        from_net = {"updates": updates, "start_from": "net"}
        rows = {
            "`play`, from scratch": ("play", {"updates": updates}, {}),
            "`play`, from `net`": ("play", from_net, {}),
            "from `net`, with our loss as `loss=`": ("play", from_net, {"loss": policy_gradient}),
            "`net` as your own module": ("play", from_net | {"start_from": own}, {"model": lambda *_: Own(game)}),
            "`bidding`": ("bidding", {"updates": 5 * updates}, {}),
        }
        for name, (stage, settings, code) in rows.items():
            timed(game, stage, settings | {"updates": 1, "deals": 256}, 1, **code)  # loads the kernels
            one, many = (timed(game, stage, settings, count, **code) for count in (1, workers))
            shares = " | ".join(f"{one[phase]:.0%}" for phase in PHASES)
            speeds = f"{one['speed']:,.0f} | {many['speed'] / one['speed']:.2f} times"
            print(f"| {name} | {speeds} | {shares} | {projected(one):.1f} times |", flush=True)
    print(f"\nThe most memory in use was {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB.")
    print(f"PPO learns from {ppo_over_peer(game):.0f} times as many decisions a second as MaskablePPO.")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
