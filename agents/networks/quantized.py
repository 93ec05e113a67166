"""Our own networks with weights and signals rounded to bytes, for the hands that training plays.

Logits come out about a tenth off, which changes only choices that were close. It is faster only on processors that
multiply bytes by fours (AVX-512 VNNI).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from offjack.agents.networks.perceptron import Perceptron, compile_forward, rounded_up
from offjack.envs.rows import Array
from offjack.runtime.native.bits import lowest, without_lowest
from offjack.runtime.native.jit import inline, kernel
from offjack.runtime.native.lanes import (
    LANES,
    add_byte_products,
    add_product,
    from_whole,
    larger,
    largest,
    load,
    nonzero,
    rectify,
    rounded,
    spread,
    store,
    store_bytes,
    total,
)
from offjack.runtime.native.memory import borrowed

TOP = 127
OFFSET = 128  # one factor must be unsigned, so each weight is raised by this, and each sum lowered to match
QUADS = LANES // 4  # a quad is four bytes in the place of one float


class QuantizedPerceptron(Perceptron):
    """Each unit's weights have a scale of their own, and so have each position's signals. The last layer is exact."""

    def _panels(self, matrix: Array, biases: Array) -> Array:
        """For each run of outputs: a run of weights for each quad of inputs, then the scales, then the biases."""
        matrix = rounded_up(matrix, LANES, LANES)
        scales = np.abs(matrix).max(axis=1, keepdims=True).clip(1e-20) / TOP
        quads = (np.rint(matrix / scales) + OFFSET).astype(np.uint8).view(np.float32)
        columns = np.hstack([quads, scales, rounded_up(biases[:, None], LANES, 1)])
        return columns.reshape(-1, LANES, columns.shape[1]).transpose(0, 2, 1)

    def _kernel(self) -> Callable[..., tuple[Array, Array]]:
        return compile_forward(self.game.engine, _layer)


@inline
def _step(signals: Array, runs: int) -> Any:
    """The size of a byte's step, for one position's signals."""
    top = spread(1e-20)
    for run in range(runs):
        top = larger(top, larger(load(signals, run), add_product(spread(0), load(signals, run), spread(-1))))
    return largest(top) / np.float32(TOP)


@inline
def _round(signals: Array, runs: int, step: Any, out: Array) -> Any:
    """Write them as bytes, and return the sum of those."""
    sums, factor = spread(0), spread(np.float32(1) / step)
    for run in range(runs):
        steps = rounded(add_product(spread(0), load(signals, run), factor))
        sums = add_product(sums, steps, spread(1))
        store_bytes(out, run, steps)
    return total(sums)


@kernel
def _layer(below: Array, runs_below: int, weights: Array, above: Array, runs_above: int, lit: Array) -> int:
    """As `Perceptron`'s, by quads."""
    below, weights, above, width = borrowed(below), borrowed(weights), borrowed(above), runs_below * QUADS
    sources = -(-width // LANES)
    quads, sizes = np.zeros((len(below), sources * LANES), np.float32), np.empty((2, len(below)), np.float32)
    as_bytes, steps, excess = quads.view(np.int8), sizes[0], sizes[1]
    for i in range(len(below)):
        steps[i] = _step(below[i], runs_below)
    for i in range(len(below)):
        excess[i] = OFFSET * steps[i] * _round(below[i], runs_below, steps[i], as_bytes[i])
    for i in range(len(below)):
        for source in range(sources):
            lit[i, source] = nonzero(load(quads[i], source))
    for target in range(runs_above):
        panel = target * (width + 2)
        for i in range(len(below)):
            sums = spread(0)
            for source in range(sources):
                lanes = lit[i, source]
                while lanes:
                    place, lanes = source * LANES + lowest(lanes), without_lowest(lanes)
                    sums = add_byte_products(sums, load(weights, panel + place), spread(quads[i, np.uintp(place)]))
            sums = add_product(spread(-excess[i]), from_whole(sums), spread(steps[i]))
            sums = add_product(load(weights, panel + width + 1), sums, load(weights, panel + width))
            store(above[i], target, rectify(sums))
    return runs_above * (width + 2) * LANES
