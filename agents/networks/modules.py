"""Any torch module as an agent."""

import inspect
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import nn

from offjack.agents.networks.foreign import EXACT, ROUGH, ForeignNetwork
from offjack.agents.networks.perceptron import Weights
from offjack.agents.networks.scorer import HABITS, Reading
from offjack.envs.game import Game
from offjack.envs.observation import observation_sizes
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError, quote, raise_if_interrupted, whole_number
from offjack.runtime.options import Value

Factory = Callable[[int, int], nn.Module]
"""make(observation_size, actions)"""

ROUND = 64  # padded batches are a multiple of this

_PLAIN = torch.empty(0, dtype=torch.float32)
_LOCK = threading.Lock()
_ONE_AT_A_TIME = threading.Lock()  # Apple's backend cannot be called from two threads
_BORROWED: dict[nn.Module, list[Any]] = {}  # each part in use: how many calls use it, and the owner's mode


class Network(ForeignNetwork):
    """A module asks for the history by a parameter `history`."""

    def __init__(
        self,
        game: Game,
        module: nn.Module,
        name: str | None = None,
        trained_under: Mapping[str, Value] | None = None,
        size: int | None = None,
    ) -> None:
        super().__init__(game, name or type(module).__name__, size or _input_size(game, module), trained_under)
        self.module = module
        vars(self).update({habit: getattr(module, habit) for habit in HABITS if hasattr(module, habit)})
        self.reads_history, self.fixed_batch = "history" in _parameter_names(module), _fixed_batch(module)
        tensors = list(module.parameters())
        with self.probing() if not tensors or any(map(nn.parameter.is_lazy, tensors)) else evaluating(module):
            self.examine(EXACT if tensors and all(t.dtype == torch.float32 for t in tensors) else ROUGH)

    def read(self, reading: Reading, rows: Rows, which: Array) -> Array:
        places = padded(which) if self._like().dtype == torch.bfloat16 else which
        with self._running():
            return super().read(reading, rows, places)[: len(which)]

    def values_in(self, rows: Rows, which: Array) -> Array:
        with self._running():
            return super().values_in(rows, which)

    def run(self, *inputs: Array) -> list[Array]:
        try:
            found = self.module(*self.tensors(inputs))
        except Exception as error:
            raise_if_interrupted(error)
            raise self.misfit(f"raised {quote(error, 300)}") from error
        outputs = found if isinstance(found, tuple | list) else [found]
        if not all(isinstance(output, torch.Tensor) for output in outputs):
            raise self.misfit(f"returned {', '.join(type(output).__name__ for output in outputs)}")
        return [output.float().cpu().numpy() for output in outputs]

    def tensors(self, inputs: Sequence[Array]) -> tuple[torch.Tensor, ...]:
        like, (observations, *history) = self._like(), map(torch.from_numpy, inputs)
        return observations.to(like), *(tokens.to(like.device) for tokens in history)

    def _like(self) -> torch.Tensor:
        """A tensor of the type, and on the device, that the module's inputs should have."""
        tensors = chain(self.module.parameters(), self.module.buffers())
        return next((tensor for tensor in tensors if tensor.is_floating_point()), _PLAIN)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with _ONE_AT_A_TIME if self._like().device.type == "mps" else nullcontext(), evaluating(self.module):
            yield

    @contextmanager
    def probing(self) -> Iterator[None]:
        """A lazy module makes its weights at its first call. Made under `inference_mode`, they could never learn."""
        with evaluating(self.module), torch.inference_mode(False), torch.no_grad():
            yield


def padded(places: Array) -> Array:
    """Repeat the last place up to a round number. In bfloat16, torch keeps a kernel for every batch size it meets."""
    return np.concatenate([places, places[-1:].repeat(-len(places) % ROUND)])


@contextmanager
def evaluating(module: nn.Module) -> Iterator[None]:
    """Run a module in eval mode with no gradients, then put each part's mode back. Threads may overlap."""
    parts = [part for part in module.modules() if hasattr(part, "training")]  # a frozen one has no mode
    with _LOCK:
        for part in parts:
            _BORROWED.setdefault(part, [0, part.training])[0] += 1
        if any(part.training for part in parts):
            with suppress(NotImplementedError):  # an exported one has its mode built in
                module.eval()
    try:
        with torch.inference_mode():
            yield
    finally:
        with _LOCK:
            for part in parts:
                _BORROWED[part][0] -= 1
                if not _BORROWED[part][0] and _BORROWED.pop(part)[1]:
                    part.training = True


def weights_of(module: nn.Module) -> Weights:
    """A copy of its state. NumPy has no bfloat16, so that is widened."""
    tensors = {name: t.float() if t.dtype == torch.bfloat16 else t for name, t in module.state_dict().items()}
    return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}


def fill(module: nn.Module, weights: Weights) -> None:
    """Load weights into a module, or say which does not fit."""
    ours, theirs = ({name: list(t.shape) for name, t in each.items()} for each in (module.state_dict(), weights))
    for name in sorted(ours.keys() | theirs.keys()):
        if ours.get(name) != theirs.get(name):
            fault = f"is {theirs.get(name, 'missing')} in the file, and {ours.get(name, 'missing')} in the module"
            raise InputError(f"the weights do not fit: {quote(name)} {fault}; name the factory that made them")
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def build(game: Game, make: Factory, name: str, size: int, trained_under: Mapping[str, Value] | None = None) -> Network:
    """Call a user's factory, and check what it makes."""
    try:
        module = make(size, game.actions)
    except Exception as error:
        raise InputError(
            f"{name} raised {error!r}: a factory takes (observation_size, actions), and returns a module"
        ) from error
    if not isinstance(module, nn.Module):
        raise InputError(f"{name} returned {type(module).__name__}: a factory must return a torch.nn.Module")
    return Network(game, module, name, trained_under, size)


def _input_size(game: Game, module: nn.Module) -> int:
    """Its `observation_size`, or else its first matrix's inputs, if an observation ends there; or else the table's."""
    if hasattr(module, "observation_size"):
        return whole_number("a module's observation_size", module.observation_size, 1, 2**20)
    matrices = (p for p in module.parameters() if not nn.parameter.is_lazy(p) and p.ndim == 2)
    widths = (matrix.shape[1] for matrix in matrices)
    return next((width for width in widths if width in observation_sizes(game.engine)), game.observation_size)


def _parameter_names(module: nn.Module) -> list[str]:
    """Those of `forward`, for compiled and scripted modules too."""
    forward = getattr(module, "_orig_mod", module).forward
    if hasattr(forward, "schema"):
        return [argument.name for argument in forward.schema.arguments]
    return list(inspect.signature(forward).parameters)


def _fixed_batch(module: nn.Module) -> int | None:
    """`torch.export` fixes the batch size unless it is told otherwise."""
    nodes = module.graph.nodes if isinstance(module, torch.fx.GraphModule) else ()
    sizes = [node.meta["val"].shape[0] for node in nodes if node.op == "placeholder" and "val" in node.meta]
    return sizes[0] if sizes and isinstance(sizes[0], int) else None
