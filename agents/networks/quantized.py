"""Our own networks with weights and signals rounded to bytes, for the hands that training plays.

Logits come out a few tenths off, which changes only choices that were close. It is faster only on processors that
multiply bytes by fours (AVX-512 VNNI).
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from offjack.agents.networks.perceptron import TILE, Perceptron, aligned, last_layer, rounded_up
from offjack.envs.encodings import observe_more
from offjack.envs.engine import Engine
from offjack.envs.kernels import kernels_of
from offjack.envs.rows import NOBODY, Array, Rows
from offjack.runtime.native.bits import lowest, without_lowest
from offjack.runtime.native.jit import inline, kernel
from offjack.runtime.native.lanes import (
    LANES,
    add_product,
    larger,
    largest,
    load,
    nonzero,
    rectify,
    spread,
    store,
    store_bytes,
    weigh_bytes,
)
from offjack.runtime.native.memory import borrowed

TOP = 127
QUADS = LANES // 4  # in a run


class QuantizedPerceptron(Perceptron):
    """Each unit's weights have a scale of their own, and so have each position's signals. The last layer is exact.

    Inputs must not be negative, so the first layer takes the observation's positive part and then its negative part.
    """

    def _pack(self, hidden: list[tuple[Array, Array]], last: Array, biases: Array) -> tuple[Array, ...]:
        panels, scales = [], []
        for layer, (matrix, own_biases) in enumerate(hidden):
            matrix = rounded_up(matrix, LANES, LANES)
            scale = np.abs(matrix).max(axis=1).clip(1e-20) / TOP
            rounded = np.rint(matrix / scale[:, None]).astype(np.int8)
            quads = (rounded if layer else np.hstack([rounded, -rounded])).view(np.int32)
            panels.append(quads.reshape(-1, LANES, quads.shape[1]).transpose(0, 2, 1))
            scales.append(np.hstack([scale.reshape(-1, LANES), rounded_up(own_biases, LANES).reshape(-1, LANES)]))
        return aligned(panels), aligned(scales), aligned([last]), biases

    def _kernel(self) -> Callable[..., tuple[Array, Array]]:
        return _compile(self.game.engine)


@inline
def _round(signals: Array, runs: int, signed: bool, out: Array) -> float:
    """Write one position's signals as bytes, and return the size of a step."""
    top = spread(1e-20)
    for run in range(runs):
        top = larger(top, load(signals, run))
        if signed:
            top = larger(top, add_product(spread(0), load(signals, run), spread(-1)))
    step: Any = largest(top) / np.float32(TOP)
    for side in range(1 + signed):
        factor = spread(np.float32(1 - 2 * side) / step)
        for run in range(runs):
            store_bytes(out, side * runs + run, rectify(add_product(spread(0.5), load(signals, run), factor)))
    return step


@inline
def _list_nonzero(quads: Array, size: int, places: Array) -> int:
    found = 0
    for run in range(-(-size // LANES)):
        lanes = nonzero(load(quads, run))
        while lanes:
            places[found], lanes = run * LANES + lowest(lanes), without_lowest(lanes)
            found += places[found] < size
    return found


@kernel
def _layers(observations: Array, runs: Array, weights: Array, scales: Array, signals: Array, room: Array) -> None:
    """From a tile's observations to its last hidden layer, in `signals`. `room` is scratch."""
    observations, weights, scales, signals = (
        borrowed(observations),
        borrowed(weights),
        borrowed(scales),
        borrowed(signals),
    )
    as_bytes, as_quads, as_floats = (
        borrowed(room[0].view(np.uint8)),
        borrowed(room[0]),
        borrowed(room[0].view(np.float32)),
    )
    places, steps, counts = borrowed(room[1]), np.empty(len(signals), np.float32), np.empty(len(signals), np.int64)
    every, panel, unit = np.arange(room.shape[2], dtype=np.int32), 0, 0
    for layer in range(len(runs) - 1):
        size = runs[layer] * QUADS * (1 if layer else 2)
        for i in range(len(observations)):
            if layer:
                steps[i], counts[i] = _round(signals[i], runs[layer], False, as_bytes[i]), size
            else:
                steps[i] = _round(observations[i], runs[0], True, as_bytes[i])
                counts[i] = _list_nonzero(as_floats[i], size, places[i])
        for target in range(runs[layer + 1]):
            for i in range(len(observations)):
                sums = weigh_bytes(weights, panel, as_quads[i], every if layer else places[i], counts[i])
                scale = add_product(spread(0), load(scales, unit), spread(steps[i]))
                store(signals[i], target, rectify(add_product(load(scales, unit + 1), sums, scale)))
            panel, unit = panel + size, unit + 2


@cache
def _compile(engine: Engine) -> Callable[..., tuple[Array, Array]]:
    observe, finish, actions = kernels_of(engine).observe, observe_more(engine), len(engine.actions)

    def forward(
        rows: Rows,
        which: Array,
        encoding: int,
        for_value: bool,
        runs: Array,
        weights: Array,
        scales: Array,
        last: Array,
        biases: Array,
    ) -> tuple[Array, Array]:
        logits = np.zeros((len(which), actions + for_value), np.float32)
        masks, tile, widest = np.empty((len(which), actions), np.int8), min(TILE, len(which)), runs.max() * LANES
        observations, signals = np.zeros((tile, runs[0] * LANES), np.float32), np.empty((tile, widest), np.float32)
        room = np.zeros((2, tile, widest // 2 + LANES), np.int32)
        for first in range(0, len(which), tile):
            places = which[first : first + tile]
            observe(rows, places, NOBODY, observations, masks[first:])
            if encoding > 1:
                finish(rows, places, NOBODY, observations)
            _layers(observations[: len(places)], runs, weights, scales, signals, room)
            last_layer(signals[: len(places)], runs[-1], last, biases, masks[first:], logits[first:])
        return logits, masks

    return kernel(forward)
