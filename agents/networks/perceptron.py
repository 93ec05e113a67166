"""Our own networks, run without torch and about twice as fast.

Five in six of an observation's numbers are zero, and half of a hidden layer's. So a layer adds up only the weights of
the inputs that are not, and the last layer works out only the legal actions. No position's result depends on its batch.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from offjack.agents.choices import members
from offjack.agents.networks.scorer import HABITS, Scorer
from offjack.envs.engine import Engine
from offjack.envs.game import Game
from offjack.envs.kernels import kernels_of
from offjack.envs.observation import observation_size
from offjack.envs.rows import NOBODY, Array, Rows
from offjack.envs.vetting import MOVERS_VIEW
from offjack.runtime.native.bits import lowest, without_lowest
from offjack.runtime.native.jit import kernel
from offjack.runtime.native.lanes import LANES, add_product, load, nonzero, rectify, spread, store, total
from offjack.runtime.native.memory import borrowed
from offjack.runtime.options import Value

Weights = Mapping[str, Array]
"""A network's tensors, under the names that torch gives those of `mlp`."""

TILE = 48  # positions that go through a square of weights together, while it is in the nearest cache
_CACHE_LINE = 64


class Perceptron(Scorer):
    """Fully connected layers with ReLU between them. One output beyond the actions is a value head."""

    def __init__(
        self,
        game: Game,
        weights: Weights,
        name: str,
        trained_under: Mapping[str, Value] | None = None,
    ) -> None:
        *hidden, (last, biases) = layers_of(weights)
        super().__init__(game, name, hidden[0][0].shape[1], trained_under)
        self.weights, self.hidden = weights, tuple(len(matrix) for matrix, _ in hidden)
        self.has_values = len(biases) > game.actions
        self._runs = np.array([-(-width // LANES) for width in (self.observation_size, *self.hidden)])
        self._packed = _aligned([*(self._panels(*layer) for layer in hidden), rounded_up(last, 1, LANES)])
        self._biases = np.array(biases)

    def _panels(self, matrix: Array, biases: Array) -> Array:
        """A panel for each run of outputs. It holds a run of weights for each input, and then the run of biases."""
        columns = np.hstack([rounded_up(matrix, LANES, LANES), rounded_up(biases[:, None], LANES, 1)])
        return columns.reshape(-1, LANES, columns.shape[1]).transpose(0, 2, 1)

    def _kernel(self) -> Callable[..., tuple[Array, Array]]:
        return compile_forward(self.game.engine, _layer)

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain copy would lose its alignment."""
        habits = {habit: getattr(self, habit) for habit in HABITS}
        return type(self), (self.game, self.weights, self.name, self.trained_under), habits

    def score(self, rows: Rows, which: Array) -> tuple[Array, Array]:
        return self.outputs(rows, which, self.game.actions)

    def value(self, rows: Rows, which: Array) -> Array:
        return self.outputs(rows, which, self.game.actions + 1)[0][:, -1]

    def outputs(self, rows: Rows, which: Array, width: int) -> tuple[Array, Array]:
        """The first `width` outputs, of which only those that `_last_layer` names are worked out; and the masks."""
        places = self.game.places(rows, which, MOVERS_VIEW)
        return self._kernel()(rows, places, self.game.actions, width, self._runs, self._packed, self._biases)


def shapes_of(*widths: int) -> dict[str, tuple[int, ...]]:
    """The shape of each of the `Weights` of a network with these widths, from its inputs to its outputs."""
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        shapes |= zip(_names(layer), ((outputs, inputs), (outputs,)), strict=True)
    return shapes


def widened(weights: Weights, inputs: int, outputs: int) -> Weights:
    """The same network with more inputs and outputs. The new ones start with weights of zero."""
    hidden = [len(matrix) for matrix, _ in layers_of(weights)[:-1]]
    return {
        name: np.pad(weights[name], [(0, more) for more in np.subtract(shape, weights[name].shape)])
        for name, shape in shapes_of(inputs, *hidden, outputs).items()
    }


def layers_of(weights: Weights) -> list[tuple[Array, Array]]:
    return [(weights[matrix], weights[biases]) for matrix, biases in map(_names, range(len(weights) // 2))]


def _names(layer: int) -> tuple[str, str]:
    return f"{2 * layer}.weight", f"{2 * layer}.bias"  # the odd numbers go to the ReLUs


def rounded_up(matrix: Array, *multiples: int) -> Array:
    return np.pad(matrix, [(0, -size % multiple) for size, multiple in zip(matrix.shape, multiples, strict=True)])


def _aligned(parts: list[Array]) -> Array:
    """The parts end to end, from the start of a cache line, so that no load straddles two."""
    size = sum(part.size for part in parts)
    room = np.empty(size + _CACHE_LINE, parts[0].dtype)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return np.concatenate(parts, axis=None, out=room[start : start + size])


@kernel
def _layer(below: Array, runs_below: int, weights: Array, above: Array, runs_above: int, lit: Array) -> int:
    """Work out the signals `above` from those `below`. Returns how many weights that took. `lit` is scratch."""
    below, weights, above, width = borrowed(below), borrowed(weights), borrowed(above), runs_below * LANES
    for i in range(len(below)):
        for source in range(runs_below):
            lit[i, source] = nonzero(load(below[i], source))
    for target in range(runs_above):
        panel = target * (width + 1)
        for source in range(runs_below):
            for i in range(len(below)):
                sums, lanes = load(above[i], target) if source else load(weights, panel + width), lit[i, source]
                while lanes:
                    place, lanes = source * LANES + lowest(lanes), without_lowest(lanes)
                    sums = add_product(sums, spread(below[i, np.uintp(place)]), load(weights, panel + place))
                store(above[i], target, rectify(sums) if source == runs_below - 1 else sums)
    return runs_above * (width + 1) * LANES


@kernel
def _last_layer(below: Array, runs: int, weights: Array, biases: Array, masks: Array, logits: Array) -> None:
    """Work out the legal actions of each policy that `logits` has room for or, with one column to spare, the value."""
    below, weights, masks, size = borrowed(below), borrowed(weights), borrowed(masks), masks.shape[1]
    policies, for_value = divmod(logits.shape[1], size)
    for i in range(len(below)):
        actions = 1 << size if for_value else members(masks[i])
        while actions:
            action, actions = lowest(actions), actions & (actions - 1)
            for policy in range(policies):
                sums, output = spread(0), policy * size + action
                for run in range(runs):
                    sums = add_product(sums, load(below[i], run), load(weights, output * runs + run))
                logits[i, output] = total(sums) + biases[output]


@cache
def compile_forward(engine: Engine, hidden_layer: Callable[..., int]) -> Callable[..., tuple[Array, Array]]:
    observe, least = kernels_of(engine).observe, -(-observation_size(engine, engine.default_rules) // LANES)

    def forward(
        rows: Rows, which: Array, actions: int, width: int, runs: Array, weights: Array, biases: Array
    ) -> tuple[Array, Array]:
        """`runs` is the width of the observation, and of each hidden layer."""
        logits, masks = np.zeros((len(which), width), np.float32), np.empty((len(which), actions), np.int8)
        tile, widest = min(TILE, len(which)), runs.max() * LANES
        observations = np.empty((tile, max(runs[0], least) * LANES), np.float32)
        signals = np.empty((2, tile, widest), np.float32)
        lit = np.empty((tile, runs.max()), np.int64)
        for first in range(0, len(which), tile):
            places, used = which[first : first + tile], 0
            below = observations[: len(places)]
            observe(rows, places, NOBODY, below, masks[first:])
            for layer in range(1, len(runs)):
                above = signals[layer % 2, : len(places)]
                used += hidden_layer(below, runs[layer - 1], weights[used:], above, runs[layer], lit)
                below = above
            _last_layer(below, runs[-1], weights[used:], biases, masks[first:], logits[first:])
        return logits, masks

    return kernel(forward)
