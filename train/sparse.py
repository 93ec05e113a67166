"""A quicker first layer for any torch module on the CPU.

Seven in eight of an observation's numbers are zero, and the layer that reads it is most of a small network. So that
layer adds up only the weights of the inputs that are not zero, and its gradient touches only those.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from offjack.agents.networks.perceptron import aligned, rounded_up
from offjack.envs.rows import Array
from offjack.runtime.native.bits import lowest, without_lowest
from offjack.runtime.native.jit import inline, kernel
from offjack.runtime.native.lanes import LANES, add_product, load, nonzero, spread, store
from offjack.runtime.native.memory import borrowed

DENSE = 1 / 3  # with more than this share of its inputs lit, torch's own product is quicker


def use_sparse_layers(module: nn.Module, observation_size: int) -> None:
    """Call this again whenever the weights have changed. A compiled module is left to its compiler."""
    for layer in () if hasattr(module, "_orig_mod") else module.modules():
        if type(layer) is nn.Linear and layer.in_features >= observation_size and layer.weight.is_cpu:
            vars(layer)["forward"] = _Forward(layer)


class _Forward:
    def __init__(self, layer: nn.Linear) -> None:
        self.weight, self.bias = layer.weight, layer.bias
        biases = np.zeros(layer.out_features, np.float32) if layer.bias is None else layer.bias.detach().numpy()
        table = rounded_up(np.vstack([layer.weight.detach().numpy().T, biases]), 1, LANES)
        self.table = aligned([table]).reshape(table.shape)

    def __call__(self, input: Tensor) -> Tensor:  # torch's name, as it may be given by keyword
        plain = input.dim() == 2 and input.dtype == torch.float32 and not input.requires_grad
        if not plain or np.count_nonzero(input.numpy()[:1]) > DENSE * input.shape[1]:
            return nn.functional.linear(input, self.weight, self.bias)
        return _Product.apply(input.contiguous(), self.table, self.weight, self.bias)


class _Product(torch.autograd.Function):
    """`table` has a row of weights for each input, and a last row of biases."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, table: Array, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs)
        outputs = torch.empty(len(inputs), table.shape[1], dtype=torch.float32).numpy()
        _multiply(inputs.numpy(), table, outputs)
        return torch.from_numpy(np.ascontiguousarray(outputs[:, : len(weight)]))

    @staticmethod
    def backward(context: Any, errors: Tensor) -> tuple[Tensor | None, ...]:
        (inputs,), width = context.saved_tensors, errors.shape[1]
        padded = nn.functional.pad(errors, (0, -width % LANES)) if width % LANES else errors.contiguous()
        table = torch.zeros(inputs.shape[1], padded.shape[1], dtype=torch.float32)
        _add_gradients(inputs.numpy(), padded.numpy(), table.numpy())
        return None, None, table[:, :width].T, errors.sum(0) if context.needs_input_grad[3] else None


@inline
def _find_lit(inputs: Array, padded: Array, places: Array) -> int:
    """Write the places of the inputs that are not zero, and return how many there are. `padded` is scratch."""
    for place in range(len(inputs)):
        padded[place] = inputs[place]
    found = 0
    for run in range(len(padded) // LANES):
        lanes = nonzero(load(padded, run))
        while lanes:
            places[np.uintp(found)] = run * LANES + lowest(lanes)
            found, lanes = found + 1, without_lowest(lanes)
    return found


@kernel
def _multiply(inputs: Array, table: Array, outputs: Array) -> None:
    inputs, table, outputs, size = borrowed(inputs), borrowed(table), borrowed(outputs), inputs.shape[1]
    padded, places = np.zeros(size + -size % LANES, np.float32), np.empty(size, np.uintp)
    for i in range(len(inputs)):
        lit = _find_lit(inputs[i], padded, places)
        for run in range(table.shape[1] // LANES):
            sums = load(table[size], run)
            for k in range(lit):
                sums = add_product(sums, spread(padded[places[k]]), load(table[places[k]], run))
            store(outputs[i], run, sums)


@kernel
def _add_gradients(inputs: Array, errors: Array, table: Array) -> None:
    inputs, errors, table, size = borrowed(inputs), borrowed(errors), borrowed(table), inputs.shape[1]
    padded, places = np.zeros(size + -size % LANES, np.float32), np.empty(size, np.uintp)
    for i in range(len(inputs)):
        lit = _find_lit(inputs[i], padded, places)
        for run in range(table.shape[1] // LANES):
            error = load(errors[i], run)
            for k in range(lit):
                row = table[places[k]]
                store(row, run, add_product(load(row, run), spread(padded[places[k]]), error))
