"""What both trainers are built on."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Generic

import numpy as np
import torch
from torch import Tensor, nn

from offjack.agents.base import Agent
from offjack.agents.networks.checkpoint import load_network
from offjack.agents.networks.label import Decides
from offjack.agents.networks.modules import Factory
from offjack.agents.networks.scorer import Scorer
from offjack.agents.population.families import MAX_MEMBER, member
from offjack.agents.registry import load
from offjack.agents.shipped import yardstick
from offjack.agents.winning import win_table
from offjack.envs.game import Game
from offjack.runtime.errors import InputError, quote
from offjack.runtime.pool import Pool
from offjack.train.lineup import PAST, SELF, Lineup
from offjack.train.model import Model
from offjack.train.settings import Kind

RESTART = 0.4
OUTLIER = 3.0  # standard deviations: a bid of 10 stakes the whole game, and such errors must not drown the rest

Step = tuple[Tensor, dict[str, Tensor]]
"""The loss of one minibatch, and figures for the curves."""


class Learner(ABC, Generic[Kind]):
    """A way of training. An update must depend on nothing but its number, `modules`, `optimizers` and the snapshots.

    `make` is the factory of the user's model. `objects` are agents that the settings name, and `load` cannot find.
    `state` is that of the run, if it is being resumed.
    """

    stage: str
    decides: Decides
    folder: Path
    """The run's, once it has one."""
    modules: nn.ModuleDict
    """All that is trained. The one called `network` is the product."""

    def __init__(
        self,
        game: Game,
        settings: Kind,
        pool: Pool,
        device: str,
        make: Factory | None = None,
        objects: Mapping[str, Agent] | None = None,
        state: Path | None = None,
    ) -> None:
        self.game, self.settings, self.pool, self.device = game, settings, pool, _device(device)
        self._agents = dict(objects or {})
        self._player: Scorer | None = None
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            self.model: Model = Model(game, settings, self.decides, make, state)
            self.modules = nn.ModuleDict({"network": self.model.module} | self.build()).to(self.device).train()
        self.optimizers = self.build_optimizers()
        if settings.mixed_rules and self.model.observation_size == game.engine.features.size:
            raise InputError(
                "a network of encoding 1 cannot see which house rules it plays under: set encoding=2 as well"
            )
        names = {name for pool in self.pools() for name in pool}
        if PAST in names and not settings.snapshot_every:
            raise InputError("past needs snapshots to draw from: set snapshot_every as well")
        for name in sorted(names - {SELF, PAST}):
            self.load(name)
        if settings.crowd_share:
            member(game, "crowd", 0)
        self.model.player("the learner")  # a factory's faults show before a folder is claimed

    @abstractmethod
    def build(self) -> dict[str, nn.Module]:
        """Load the agents that the settings name, and return the modules that are trained beside the network."""

    def build_optimizers(self) -> dict[str, torch.optim.Optimizer]:
        return {"adam": torch.optim.Adam(self.modules.parameters(), self.settings.learning_rate, fused=True)}

    @abstractmethod
    def steps(self, number: int) -> Iterator[Step]:
        """The minibatches of one update."""

    def update(self, number: int) -> dict[str, float]:
        """Learn from one batch of deals, and return figures for the curves."""
        figures: dict[str, list[float]] = {}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(self.rng(number, 4).integers(2**63)))  # for dropout and the like
            for loss, notes in self.steps(number):
                self.descend(loss, getattr(self.settings, "max_gradient", None))
                for name, value in notes.items():
                    figures.setdefault(name, []).append(float(value.detach()))
        return {name: float(np.mean(values)) for name, values in figures.items()}

    def load(self, name: str) -> Agent:
        if name not in self._agents:
            self._agents[name] = load(self.game, name)
        return self._agents[name]

    def player(self) -> Scorer:
        """The network as it stands."""
        self._player = self._player or self.model.player("the learner")
        return self._player

    def agent(self) -> Agent:
        """The network as it would play a match."""
        return self.player()

    def rival(self) -> Agent:
        return yardstick(self.game)

    def pools(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the partners, and of the opponents."""
        return self.settings.partners, self.settings.opponents

    def lineup(self, number: int) -> Lineup:
        """In one update, `past` is one snapshot, drawn from all so far. Before the first it is the learner."""
        special = dict.fromkeys((SELF, PAST), self.player())
        if any(PAST in pool for pool in self.pools()) and (kept := number // self.settings.snapshot_every):
            done = (1 + int(self.rng(number, 5).integers(kept))) * self.settings.snapshot_every
            special[PAST] = self.model.player(PAST, load_network(self.snapshot_path(done), self.game)[0])
        partners, opponents = ([special.get(name) or self.load(name) for name in pool] for pool in self.pools())
        numbers = self.rng(number, 7).integers(MAX_MEMBER, size=2 * (self.settings.crowd_share > 0))
        crowd = [member(self.game, "crowd", int(n)) for n in numbers]
        return Lineup(self.player(), partners, opponents, crowd, self.settings.crowd_share)

    def snapshot_path(self, done: int) -> Path:
        return self.folder / "snapshots" / f"update-{done:06}.safetensors"

    def with_value(self, step: Step, values: Tensor | None, targets: Tensor, weights: Tensor | float = 1.0) -> Step:
        """Add a value head's loss, if there is one. It answers in points; `targets` are in standard deviations."""
        if values is None:
            return step
        (loss, figures), spread = step, win_table(self.game).spread
        errors = values / spread - targets
        cost = 2 * nn.functional.huber_loss(errors, torch.zeros_like(errors), "none", OUTLIER)
        figures = figures | {"value/error": (weights * errors.detach().square()).mean().sqrt() * spread}
        return loss + self.settings.value_weight * (weights * cost).mean(), figures

    def descend(self, loss: Tensor, max_gradient: float | None = None) -> None:
        self.modules.zero_grad()
        loss.backward()
        if max_gradient:
            nn.utils.clip_grad_norm_(self.modules.parameters(), max_gradient, foreach=self.device.type == "cpu" or None)
        for optimizer in self.optimizers.values():
            optimizer.step()
        self._player = None

    def anneal(self, number: int, first: float, last: float) -> float:
        restart, updates = self.settings.restart, self.settings.updates
        if 0 < restart <= number:
            return last + RESTART * (first - last) * (updates - number) / (updates - restart)
        return first + (last - first) * number / min(restart or updates, updates)

    def rng(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *keys])

    def minibatches(
        self, number: int, *arrays: np.ndarray, multiple: int = 1, standing_for: int = 0
    ) -> Iterator[list[Tensor]]:
        """One pass over the arrays' rows, in a random order. A few are left out if sizes must be a `multiple`.

        Rows that are `standing_for` more decisions come in as many minibatches as those would have.
        """
        order = self.rng(number).permutation(len(arrays[0]))
        for whole in np.array_split(order, math.ceil((standing_for or len(order)) / self.settings.minibatch) or 1):
            part = whole[: len(whole) // multiple * multiple or None]
            if len(part):
                yield [torch.from_numpy(array.take(part, axis=0)).to(self.device) for array in arrays]


def _device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use the device {quote(name)} on this machine: try cpu") from None
    return torch.device(name)
