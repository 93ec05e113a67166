"""Runs of 64 floats that stay in the processor's vector registers.

Each lane keeps its own sum, in the order written, so the width of the registers does not change a result.
"""

from functools import partial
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
_WHOLE, _BYTES = ir.VectorType(_LANE, LANES), ir.VectorType(ir.IntType(8), LANES)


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
    return types.float32(_LANES), lambda _, builder, __, args: _fold(builder, args[0], builder.fadd)


def larger(these: Lanes, those: Lanes) -> Lanes:
    return np.where(these > those, these, those)


@lowers(larger)
def _larger(context: Any, these: Any, those: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, args: _maximum(builder, *args)


def largest(lanes: Lanes) -> float:
    return lanes.max()


@lowers(largest)
def _largest(context: Any, lanes: Any) -> Any:
    return types.float32(_LANES), lambda _, builder, __, args: _fold(builder, args[0], partial(_maximum, builder))


def store_bytes(array: Any, run: int, lanes: Lanes) -> None:
    """`store`, in an array of bytes. The numbers must be from 0 to under 128, and are rounded down."""
    array[run * LANES : (run + 1) * LANES] = lanes


@lowers(store_bytes)
def _store_bytes(context: Any, array: Any, run: Any, lanes: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.trunc(builder.fptosi(args[2], _WHOLE), _BYTES)
        builder.store(whole, _address(target, builder, signature, args, _BYTES), align=1)
        return target.get_dummy_value()

    return types.void(array, types.int64, _LANES), build


def weigh_bytes(weights: Any, first: int, quads: Any, places: Any, count: int) -> Lanes:
    """Each lane's sum of products of bytes, over the first `count` of these places in `quads`.

    A quad is an int32 that holds four inputs from 0 to 127. The run `first + place` of `weights`, which are int32 too,
    holds each lane's four signed weights for them.
    """
    used = places[:count].astype(np.int64)
    runs = weights.reshape(-1, LANES)[first + used].view(np.int8).reshape(count, LANES, 4).astype(np.int32)
    return (runs * quads[used].view(np.uint8).reshape(count, 1, 4)).sum(axis=(0, 2)).astype(np.float32)


@lowers(weigh_bytes)
def _weigh_bytes(context: Any, weights: Any, first: Any, quads: Any, places: Any, count: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        inputs, order = (target.make_array(signature.args[i])(target, builder, args[i]).data for i in (2, 3))
        add = _add_by_vnni if "+avx512vnni" in target.codegen().magic_tuple()[-1] else _add_by_steps
        sums = cgutils.alloca_once_value(builder, _WHOLE(None))
        with cgutils.for_range(builder, args[4]) as loop:
            place = builder.zext(builder.load(builder.gep(order, [loop.index])), args[1].type)
            run = _address(target, builder, signature, (args[0], builder.add(args[1], place)), _WHOLE)
            quad = builder.insert_element(_WHOLE(None), builder.load(builder.gep(inputs, [place])), _LANE(0))
            factors = _pick(builder, quad, [0] * LANES), builder.load(run, align=4)
            builder.store(add(builder, builder.load(sums), *factors), sums)
        return builder.sitofp(builder.load(sums), _VECTOR)

    return _LANES(weights, types.int64, quads, places, types.int64), build


def _add_by_vnni(builder: Any, *arguments: Any) -> Any:
    register = ir.VectorType(_LANE, 16)
    kind = ir.FunctionType(register, [register] * 3)
    add = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpdpbusd.512")
    parts = [
        builder.call(add, [_pick(builder, vector, range(lane, lane + 16)) for vector in arguments])
        for lane in range(0, LANES, 16)
    ]
    while len(parts) > 1:
        both = ir.VectorType(_LANE, 2 * parts[0].type.count)
        parts = [
            builder.shuffle_vector(*parts[i : i + 2], both(list(range(both.count)))) for i in range(0, len(parts), 2)
        ]
    return parts[0]


def _add_by_steps(builder: Any, sums: Any, *factors: Any) -> Any:
    for byte in range(4):
        up, down = _WHOLE([24 - 8 * byte] * LANES), _WHOLE([24] * LANES)
        sums = builder.add(sums, builder.mul(*(builder.ashr(builder.shl(quads, up), down) for quads in factors)))
    return sums


def _maximum(builder: Any, these: Any, those: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", these, those), these, those)


def _fold(builder: Any, lanes: Any, combine: Any) -> Any:
    while half := lanes.type.count // 2:
        lanes = combine(_pick(builder, lanes, range(half)), _pick(builder, lanes, range(half, 2 * half)))
    return builder.extract_element(lanes, _LANE(0))


def _address(target: Any, builder: Any, signature: Any, args: Any, kind: Any = _VECTOR) -> Any:
    array, run = target.make_array(signature.args[0])(target, builder, args[0]), args[1]
    if target.enable_boundscheck:
        cgutils.do_boundscheck(target, builder, run, builder.udiv(array.nitems, run.type(LANES)))
    return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [run])


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(lanes)))
