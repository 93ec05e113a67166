"""Runs of 64 floats that stay in the processor's vector registers. These work only inside kernels.

Each lane keeps its own sum, in the order written, so the width of the registers does not change a result.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 64
_VECTOR, _LANE = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def load(context: Any, array: Any, run: Any) -> Any:
    """The run of this number in a contiguous array of float32."""
    return _LANES(array, types.int64), lambda *call: call[1].load(_address(*call), align=4)


@intrinsic
def store(context: Any, array: Any, run: Any, lanes: Any) -> Any:
    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(target, builder, signature, args), align=4)
        return target.get_dummy_value()

    return types.void(array, types.int64, _LANES), build


@intrinsic
def spread(context: Any, number: Any) -> Any:
    """One number in every lane."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return _pick(builder, builder.insert_element(_VECTOR(None), args[0], _LANE(0)), [0] * LANES)

    return _LANES(types.float32), build


@intrinsic
def add_product(context: Any, sums: Any, these: Any, those: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, [args[1], args[2], args[0]])

    return _LANES(_LANES, _LANES, _LANES), build


@intrinsic
def rectify(context: Any, lanes: Any) -> Any:
    """Zero in place of each negative number."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], _VECTOR(None)), _VECTOR(None), args[0])

    return _LANES(_LANES), build


@intrinsic
def nonzero(context: Any, lanes: Any) -> Any:
    """The set of the lanes that do not hold zero."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.bitcast(builder.fcmp_unordered("!=", args[0], _VECTOR(None)), ir.IntType(LANES))

    return types.int64(_LANES), build


@intrinsic
def total(context: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        sums = args[0]
        while half := sums.type.count // 2:
            sums = builder.fadd(_pick(builder, sums, range(half)), _pick(builder, sums, range(half, 2 * half)))
        return builder.extract_element(sums, _LANE(0))

    return types.float32(_LANES), build


def _address(target: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, run = target.make_array(signature.args[0])(target, builder, args[0]), args[1]
    if target.enable_boundscheck:
        cgutils.do_boundscheck(target, builder, run, builder.udiv(array.nitems, run.type(LANES)))
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [run])


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(lanes))(list(lanes)))
