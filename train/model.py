"""The network in training, whoever designed it: making it, running it with gradients, and copying it for play."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from offjack.agents.networks.checkpoint import load_network, read_tensors, save_network
from offjack.agents.networks.label import Architecture, Decides, Label, label_for
from offjack.agents.networks.mlp import architecture_of, mlp
from offjack.agents.networks.modules import Factory, Network, build
from offjack.agents.networks.perceptron import Perceptron, Weights, layers_of, shapes_of
from offjack.agents.networks.scorer import Scorer
from offjack.agents.networks.states import fill, weights_of
from offjack.agents.registry import network_path, split_factory
from offjack.envs.game import Game
from offjack.envs.observation import observation_sizes
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError, blame, quote
from offjack.train.settings import BiddingSettings, PlaySettings


class Model:
    """`make` is the user's factory, or None for the default `mlp`.

    `state` is the file of a run that is being resumed. An `mlp` then takes its shape from there, as `start_from` may
    have been replaced since.
    """

    quantized = False
    """Whether an `mlp` plays in bytes."""

    def __init__(
        self,
        game: Game,
        settings: BiddingSettings | PlaySettings,
        decides: Decides,
        make: Factory | None,
        state: Path | None,
    ) -> None:
        self.game, self.decides, self._mixed_rules = game, decides, settings.mixed_rules > 0
        weights, start = None, None
        if settings.start_from:
            resumed = _resumed(game, state, decides) if state and make is None else None
            weights, start = resumed or _start(game, settings.start_from, decides)
        size = game.engine.features.size if settings.encoding == 1 else game.observation_size
        self.observation_size = max(size, start.observation_size if start else 0)
        if make is None and start and start.architecture.kind != "mlp":
            raise InputError(
                f"{settings.start_from} holds the weights of your own module: name its factory as the model"
            )
        hidden = start.architecture.hidden if start else settings.hidden
        value_head = settings.value_head or bool(start and start.architecture.value_head)
        self._make: Factory = make or (lambda inputs, actions: mlp(inputs, hidden, actions, value_head))
        network = self._build()
        self.module, self.reads_history, self.has_values = network.module, network.reads_history, network.has_values
        self.architecture = architecture_of(self.module)
        if isinstance(self.module, torch.fx.GraphModule) or not any(
            tensor.requires_grad for tensor in self.module.parameters()
        ):
            raise InputError("the model is frozen or exported, so it cannot learn: return the module that it came from")
        if weights and start:
            if make is None:
                shapes = shapes_of(self.observation_size, *hidden, game.actions + value_head)
                weights = {k: np.pad(w, [(0, n) for n in np.subtract(shapes[k], w.shape)]) for k, w in weights.items()}
            with blame(f"start_from {settings.start_from}"):
                fill(self.module, weights)
        self._players: dict[str, Network] = {}

    def player(self, name: str, weights: Weights | None = None) -> Scorer:
        """The network as it stands, or with these weights. It is on the CPU, so that any worker can run it.

        A user's module is made once for each name, and then refilled.
        """
        weights = weights or weights_of(self.module)
        ours = self.architecture.kind == "mlp"
        player = Perceptron(self.game, weights, name, self.has_values) if ours else self._refilled(name, weights)
        player.pools_equals = True
        return player

    def _refilled(self, name: str, weights: Weights) -> Network:
        if name not in self._players:
            with torch.random.fork_rng(devices=[]):
                self._players[name] = self._build()
            if self._players[name].module is self.module:
                raise InputError("the factory returned the same module twice: have it make a new one at each call")
        fill(self._players[name].module.eval(), weights)
        return self._players[name]

    def inputs(self, rows: Rows, places: Array, device: torch.device) -> tuple[list[Tensor], Tensor]:
        """The module's arguments for the positions at these places, and their action masks."""
        observations, masks = self.game.observe(rows, places, size=self.observation_size)
        arrays = [observations, self.game.history(rows, places)] if self.reads_history else [observations]
        return [torch.from_numpy(array).to(device) for array in arrays], torch.from_numpy(masks.view(bool)).to(device)

    def __call__(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor | None]:
        """The logits, and the values if there is a head for them."""
        found = self.module(*inputs)
        logits, *values = found if isinstance(found, tuple | list) else [found]
        return logits.float(), values[0].float().flatten() if values else None

    def hidden_matrices(self) -> list[Tensor]:
        """The weights of the linear layers that are not heads. A user's heads are known by their widths."""
        layers = [layer for layer in self.module.modules() if type(layer) is nn.Linear]
        if self.architecture.kind == "mlp":
            return [layer.weight for layer in layers[:-1]]
        heads = 1, self.game.actions, self.game.actions + 1
        return list({layer.weight: None for layer in layers if layer.out_features not in heads})

    def save(self, path: Path, command: str) -> None:
        label = label_for(self.game, self.architecture, self.decides, command, observation_size=self.observation_size)
        unknown: dict[str, object] = {"trained_under": {}} if self._mixed_rules else {}
        save_network(path, weights_of(self.module), label.model_copy(update=unknown))

    def _build(self) -> Network:
        def on_cpu(inputs: int, actions: int) -> nn.Module:
            module = self._make(inputs, actions)
            return module.to("cpu", torch.float32) if isinstance(module, nn.Module) else module

        return build(self.game, on_cpu, "the model", self.observation_size, self.game.actions)


def _resumed(game: Game, state: Path, decides: Decides) -> tuple[Weights, Label] | None:
    """None unless the state holds an `mlp` for this game."""
    tensors = read_tensors(state)[0]
    weights = {name.removeprefix("network."): tensors[name] for name in tensors if name.startswith("network.")}
    with suppress(KeyError, ValueError):
        *hidden, outputs = (len(biases) for _, biases in layers_of(weights))
        for size in observation_sizes(game.engine):
            if shapes_of(size, *hidden, outputs) == {k: w.shape for k, w in weights.items()}:
                shape = Architecture(hidden=tuple(hidden), value_head=outputs > game.actions)
                return weights, label_for(game, shape, decides, observation_size=size)
    return None


def _start(game: Game, text: str, decides: Decides) -> tuple[Weights, Label]:
    path = network_path(game, split_factory(text)[1])
    if path.suffix.lower() == ".safetensors":
        weights, label = load_network(path, game)
        if decides in ("bidding", label.decides):
            return weights, label
    mend = "name learned or a .safetensors file" if decides == "bidding" else "make it the teacher instead"
    raise InputError(f"{quote(text)} is no checkpoint that this stage can start from: {mend}")
