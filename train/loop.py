"""The loop around both trainers: the run's folder, saving and resuming, curves and the progress bar."""

import math
import re
import shlex
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Generic, Literal

import numpy as np
import torch
from torch import nn

from offjack.agents.base import Agent
from offjack.agents.networks.checkpoint import label_for, read_tensors, save_network, write_tensors
from offjack.agents.networks.modules import weights_of
from offjack.agents.networks.perceptron import Perceptron
from offjack.agents.shipped import yardstick
from offjack.agents.winning import win_table
from offjack.envs.game import Game
from offjack.envs.rng import Stream
from offjack.envs.rows import Rows
from offjack.eval.comparison import run_match
from offjack.eval.duplicate import Match
from offjack.runtime.errors import InputError, blame, quote
from offjack.runtime.files import check_format
from offjack.runtime.folder import job_folder, read_manifest
from offjack.runtime.options import spell_pairs
from offjack.runtime.pool import Pool, one_torch_thread
from offjack.runtime.progress import progress_bar
from offjack.train.curves import Curves
from offjack.train.settings import Kind, Settings, changed_settings

STATE_FORMAT = 1
NETWORK, STATE = "network.safetensors", "state.safetensors"
_MOMENT = re.compile(r"(?P<kind>\w+)\.(?P<place>[0-9]{1,4})\.(?P<moment>\w+)")


class DivergedError(RuntimeError):
    """Training ran into numbers that are not finite."""


class Learner(ABC, Generic[Kind]):
    """A way of training. An update must depend on nothing but its number, `modules` and `optimizers`."""

    stage: str
    decides: Literal["bidding", "everything"]
    modules: nn.ModuleDict
    """All that is trained. The one called `network` is the product."""

    def __init__(self, game: Game, settings: Kind, pool: Pool, device: str) -> None:
        self.game, self.settings, self.pool, self.device = game, settings, pool, _device(device)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            self.modules = nn.ModuleDict(self.build()).to(self.device)
        self.optimizers = self.build_optimizers()

    @abstractmethod
    def build(self) -> dict[str, nn.Module]: ...

    def build_optimizers(self) -> dict[str, torch.optim.Optimizer]:
        return {"adam": torch.optim.Adam(self.modules.parameters(), self.settings.learning_rate, fused=True)}

    @abstractmethod
    def update(self, number: int) -> dict[str, float]:
        """Learn from one batch of deals, and return figures for the curves."""

    @abstractmethod
    def agent(self) -> Agent:
        """The network as it plays now."""

    def snapshot(self) -> Perceptron:
        """The network as it stands. It plays on the CPU, whatever the device, so that any worker can run it."""
        return Perceptron(self.game, weights_of(self.modules["network"]), "the learner")

    def rival(self) -> Agent:
        return yardstick(self.game)

    def descend(self, loss: torch.Tensor, max_gradient: float | None = None) -> None:
        self.modules.zero_grad()
        loss.backward()
        if max_gradient:
            nn.utils.clip_grad_norm_(self.modules.parameters(), max_gradient, foreach=self.device.type == "cpu" or None)
        for optimizer in self.optimizers.values():
            optimizer.step()

    def anneal(self, number: int, first: float, last: float) -> float:
        return first + (last - first) * number / self.settings.updates

    def minibatches(self, number: int, *arrays: np.ndarray, multiple: int = 1) -> Iterator[list[torch.Tensor]]:
        """One pass over the arrays' rows, in a random order. A few are left out if sizes must be a `multiple`."""
        order = np.random.default_rng([self.settings.seed, number]).permutation(len(arrays[0]))
        for whole in np.array_split(order, math.ceil(len(order) / self.settings.minibatch) or 1):
            part = whole[: len(whole) // multiple * multiple or None]
            if len(part):
                yield [torch.from_numpy(array.take(part, axis=0)).to(self.device) for array in arrays]


def training_deals(game: Game, settings: Settings, numbers: range) -> Rows:
    """Fresh deals, a share of them at a random score of a game. Near the end, scores matter more and come oftener."""
    rows = game.deal(numbers, seed=settings.seed, stream=Stream.TRAINING)
    random = np.random.default_rng([settings.seed, numbers.start, 1])
    in_game = random.random(len(rows)) < settings.game_share
    reach = game.target + min(game.engine.max_reward // 2, -win_table(game).lowest)  # some games' scores never fall
    needed = 1 + (random.random((len(rows), 2)) ** 1.5 * reach).astype(int)
    rows["target"], rows["score"] = in_game * game.target, in_game[:, None] * (game.target - needed)
    return rows


def run(learner: Learner, out: Path, *, resume: bool, progress: bool) -> Path:
    """Train to the end in the folder `out`, and return the path of the network."""
    game, settings = learner.game, learner.settings
    if not resume and read_manifest(out) is not None:
        raise InputError(f"{out} already holds a run: add --resume to carry it on, or use a new folder")
    if resume and read_manifest(out) is None:
        warnings.warn(f"found no run to resume in {out}, so a new one starts there", stacklevel=3)
    job = {"job": f"train {learner.stage}", "game": game.name, "house_rules": game.rules, "settings": asdict(settings)}
    with job_folder(out, job), one_torch_thread():
        first = _resume(learner, out)
        curves = Curves(out / "tensorboard", first * settings.deals + 1)
        with progress_bar(f"training {game.name} {learner.stage}", settings.updates, progress, first) as advance:
            for done in range(first + 1, settings.updates + 1):
                figures = _update(learner, done - 1, out)
                if done % settings.monitor_every == 0 or done == settings.updates:
                    figures |= _monitor(learner)
                curves.add(done * settings.deals, figures)
                if done % settings.save_every == 0 or done == settings.updates:
                    curves.save()
                    _save(learner, out, done)
                advance(1)
    return out / NETWORK


def _update(learner: Learner, number: int, out: Path) -> dict[str, float]:
    for optimizer in learner.optimizers.values():
        optimizer.param_groups[0]["lr"] = learner.anneal(number, learner.settings.learning_rate, 0.0)
    figures = learner.update(number)
    finite = all(map(math.isfinite, figures.values()))
    if not (finite and all(weights.abs().max() < 1e6 for weights in learner.modules.parameters())):
        kept = f"the last good network is kept in {out / NETWORK}" if (out / NETWORK).exists() else "nothing was saved"
        raise DivergedError(f"training diverged at update {number + 1}, and {kept}: try a lower learning_rate")
    return figures


def _monitor(learner: Learner) -> dict[str, float]:
    rival = learner.rival()
    match = Match(learner.game, learner.agent(), rival, None, learner.settings.seed, Stream.MONITORING)
    result = run_match(match, learner.settings.monitor_deals, learner.pool)
    return {f"points_per_hand/against_{Path(rival.name).stem}": result.points_per_hand or 0.0}


def _save(learner: Learner, out: Path, done: int) -> None:
    """The state goes first, as the network can be made again from it."""
    tensors = dict(weights_of(learner.modules))
    for kind, optimizer in learner.optimizers.items():
        for place, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{kind}.{place}.{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
    write_tensors(out / STATE, tensors, {"state_format": str(STATE_FORMAT), "updates": str(done)})
    _save_network(learner, out)


def _save_network(learner: Learner, out: Path) -> None:
    network = learner.snapshot()
    label = label_for(learner.game, network.hidden, learner.decides, _command(learner))
    save_network(out / NETWORK, network.weights, label)


def _resume(learner: Learner, out: Path) -> int:
    """How many updates are done."""
    if (out / STATE).exists():
        done = _restore(learner, out / STATE)
        _save_network(learner, out)
        return done
    if (out / NETWORK).exists():
        mend = f"restore {STATE}, or carry on in a new folder with --set start_from={out / NETWORK}"
        raise InputError(f"{out} has a network but no {STATE}, and starting again would overwrite it: {mend}")
    return 0


def _restore(learner: Learner, path: Path) -> int:
    arrays, entries = read_tensors(path)
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    states = {kind: optimizer.state_dict() for kind, optimizer in learner.optimizers.items()}
    for name in list(tensors):
        if (found := _MOMENT.fullmatch(name)) and found["kind"] in states:
            states[found["kind"]]["state"].setdefault(int(found["place"]), {})[found["moment"]] = tensors.pop(name)
    with blame(str(path)):
        if not (entries.get("state_format", "").isdigit() and entries.get("updates", "").isdigit()):
            raise InputError("it is not the state of a run: restore it, or use a new folder")
        check_format(int(entries["state_format"]), STATE_FORMAT)
        try:
            learner.modules.load_state_dict(tensors)
        except RuntimeError:
            raise InputError("its weights do not fit this run's settings: restore it, or use a new folder") from None
    for kind, optimizer in learner.optimizers.items():
        optimizer.load_state_dict(states[kind])
    return int(entries["updates"])


def _command(learner: Learner) -> str:
    game = learner.game
    words = ["offjack", "train", game.name, learner.stage, "--out", f"runs/{game.name}-{learner.stage}"]
    for name, value in game.changed_rules.items():
        words += ["--rule", spell_pairs({name: value})]
    for pair in changed_settings(learner.settings):
        words += ["--set", pair]
    return shlex.join(words)


def _device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use the device {quote(name)} on this machine: try cpu") from None
    return torch.device(name)
