"""Networks in and out: to torch, to a checkpoint and to ONNX. Each function imports torch only when it is called."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from offjack.agents.networks.checkpoint import Decides, Label, label_for, save_network
from offjack.agents.networks.perceptron import Perceptron
from offjack.agents.registry import load
from offjack.agents.wrappers import Split
from offjack.envs.engine import Engine
from offjack.envs.game import Game, load_game
from offjack.runtime.errors import InputError
from offjack.runtime.files import check_output, write_atomically

if TYPE_CHECKING:
    from torch import nn

    from offjack.agents.networks.modules import Network


def to_torch(game: str | Engine | Game, agent: object) -> "nn.Module":
    """A network, such as `net` or a checkpoint, as a torch module. The module is itself an agent that plays alike."""
    return _in_torch(load_game(game), agent)[0].module


def save_checkpoint(
    game: str | Engine | Game, agent: object, path: str | os.PathLike[str], *, overwrite: bool = False
) -> Path:
    """Store a torch module's weights in a `.safetensors` file.

    A plain stack of `Linear` and `ReLU` is then an agent by its path alone, and any other by `module:make@path`.
    """
    from offjack.agents.networks.modules import weights_of

    check_output(Path(path), overwrite, (".safetensors",), "pass overwrite=True")
    network, label = _in_torch(load_game(game), agent)
    if not (weights := weights_of(network.module)):
        raise InputError(
            f"{network.name} has no weights to store, as when it is frozen: store the module that it came from"
        )
    save_network(Path(path), weights, label)
    return Path(path)


def export_onnx(
    game: str | Engine | Game, agent: object, path: str | os.PathLike[str], *, overwrite: bool = False
) -> Path:
    """Write a network as one ONNX file, which is itself an agent."""
    from offjack.agents.networks.export import onnx_bytes

    check_output(Path(path), overwrite, (".onnx",), "pass overwrite=True")
    write_atomically(Path(path), onnx_bytes(*_in_torch(load_game(game), agent)))
    return Path(path)


def _in_torch(game: Game, agent: object) -> tuple["Network", Label]:
    from offjack.agents.networks.mlp import architecture_of, module_of
    from offjack.agents.networks.modules import Network

    loaded = load(game, agent)
    network = loaded.bidder if isinstance(loaded, Split) else loaded
    habits = {"value_leaf": network.value_leaf, "pools_equals": getattr(network, "pools_equals", False)}
    if isinstance(network, Perceptron):
        network = Network(game, module_of(network).eval(), network.name, network.trained_under)
    if not isinstance(network, Network):
        raise InputError(f"{loaded.name} is no torch network: name net, learned, a checkpoint or a module")
    if network is not loaded or network.pools_equals:  # the module carries these, so that it plays alike by itself
        vars(network.module).update(bids_only=isinstance(loaded, Split), **habits)
    rules = load_game(game, **network.trained_under)
    decides: Decides = "bidding" if isinstance(loaded, Split) else "everything"
    label = label_for(rules, architecture_of(network.module), network.observation_size, decides)
    return network, label.model_copy(update={"mixed_rules": not network.trained_under} | habits)
