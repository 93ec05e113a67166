"""Runs of 64 floats that stay in the processor's vector registers.

Each lane keeps its own sum, in the order written, so the width of the registers does not change a result.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

from offjack.runtime.native.jit import lowers

Lanes = NDArray[np.float32]

LANES = 64
_VECTOR, _LANE = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def load(array: Any, run: int) -> Lanes:
    """The run of this number in a contiguous array of float32."""
    return array[run * LANES : (run + 1) * LANES].copy()


@lowers(load)
def _load(context: Any, array: Any, run: Any) -> Any:
    return _LANES(array, types.int64), lambda *call: call[1].load(_address(*call), align=4)


def store(array: Any, run: int, lanes: Lanes) -> None:
    array[run * LANES : (run + 1) * LANES] = lanes


@lowers(store)
def _store(context: Any, array: Any, run: Any, lanes: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(target, builder, signature, args), align=4)
        return target.get_dummy_value()

    return types.void(array, types.int64, _LANES), build


def spread(number: float) -> Lanes:
    """One number in every lane."""
    return np.full(LANES, number, np.float32)


@lowers(spread)
def _spread(context: Any, number: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return _pick(builder, builder.insert_element(_VECTOR(None), args[0], _LANE(0)), [0] * LANES)

    return _LANES(types.float32), build


def add_product(sums: Lanes, these: Lanes, those: Lanes) -> Lanes:
    """Rounded once, on processors with a fused multiply-add."""
    return (sums + these.astype(np.float64) * those).astype(np.float32)


@lowers(add_product)
def _add_product(context: Any, sums: Any, these: Any, those: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [args[1], args[2], args[0]])

    return _LANES(_LANES, _LANES, _LANES), build


def rectify(lanes: Lanes) -> Lanes:
    """Zero in place of each negative number."""
    return np.where(lanes < 0, np.float32(0), lanes)


@lowers(rectify)
def _rectify(context: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], _VECTOR(None)), _VECTOR(None), args[0])

    return _LANES(_LANES), build


def nonzero(lanes: Lanes) -> int:
    """The set of the lanes that do not hold zero."""
    return int.from_bytes(np.packbits(lanes != 0, bitorder="little").tobytes(), "little", signed=True)


@lowers(nonzero)
def _nonzero(context: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(builder.fcmp_unordered("!=", args[0], _VECTOR(None)), ir.IntType(LANES))

    return types.int64(_LANES), build


def total(lanes: Lanes) -> float:
    """The sum of the lanes, added half to half."""
    while half := len(lanes) // 2:
        lanes = lanes[:half] + lanes[half:]
    return lanes[0]


@lowers(total)
def _total(context: Any, lanes: Any) -> Any:
    return types.float32(_LANES), lambda _, builder, __, args: _sum(builder, args[0])


def _sum(builder: Any, lanes: Any) -> Any:
    while half := lanes.type.count // 2:
        lanes = builder.fadd(_pick(builder, lanes, range(half)), _pick(builder, lanes, range(half, 2 * half)))
    return builder.extract_element(lanes, _LANE(0))


def _address(target: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, run = target.make_array(signature.args[0])(target, builder, args[0]), args[1]
    if target.enable_boundscheck:
        cgutils.do_boundscheck(target, builder, run, builder.udiv(array.nitems, run.type(LANES)))
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [run])


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(lanes)))
