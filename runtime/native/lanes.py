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
    """`store`, in an array of signed bytes. The numbers must be whole, and fit."""
    array[run * LANES : (run + 1) * LANES] = lanes


@lowers(store_bytes)
def _store_bytes(context: Any, array: Any, run: Any, lanes: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.trunc(builder.fptosi(args[2], _WHOLE), _BYTES)
        builder.store(whole, _address(target, builder, signature, args, _BYTES), align=1)
        return target.get_dummy_value()

    return types.void(array, types.int64, _LANES), build


def rounded(lanes: Lanes) -> Lanes:
    return np.rint(lanes)


@lowers(rounded)
def _rounded(context: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.rint.v{LANES}f32"), args)

    return _LANES(_LANES), build


def add_byte_products(sums: Lanes, unsigned: Lanes, signed: Lanes) -> Lanes:
    """`add_product`, where a lane's bits stand for four bytes in each factor, and for an int32 in `sums`."""
    products = unsigned.view(np.uint8).astype(np.int32) * signed.view(np.int8)
    return (sums.view(np.int32) + products.reshape(LANES, 4).sum(axis=1, dtype=np.int32)).view(np.float32)


@lowers(add_byte_products)
def _add_byte_products(context: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    def build(target: Any, builder: Any, _: Any, args: Any) -> Any:
        add = _add_by_vnni if "+avx512vnni" in target.codegen().magic_tuple()[-1] else _add_by_steps
        return builder.bitcast(add(builder, *(builder.bitcast(lanes, _WHOLE) for lanes in args)), _VECTOR)

    return _LANES(_LANES, _LANES, _LANES), build


def from_whole(sums: Lanes) -> Lanes:
    """The numbers that `add_byte_products` has summed."""
    return sums.view(np.int32).astype(np.float32)


@lowers(from_whole)
def _from_whole(context: Any, sums: Any) -> Any:
    return _LANES(_LANES), lambda _, builder, __, args: builder.sitofp(builder.bitcast(args[0], _WHOLE), _VECTOR)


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


def _add_by_steps(builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    for byte in range(4):
        up, down = _WHOLE([24 - 8 * byte] * LANES), _WHOLE([24] * LANES)
        factors = builder.lshr(builder.shl(unsigned, up), down), builder.ashr(builder.shl(signed, up), down)
        sums = builder.add(sums, builder.mul(*factors))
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
