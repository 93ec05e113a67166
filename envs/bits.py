"""Sets of cards, or of actions, as the bits of one integer. These run only inside kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from offjack.envs.jit import inline


@intrinsic
def count(context: Any, cards: Any) -> Any:
    """How many cards the set holds."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest(context: Any, cards: Any) -> Any:
    """The lowest card of the set; 64 if it is empty."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


@intrinsic
def highest(context: Any, cards: Any) -> Any:
    """The highest card of the set; -1 if it is empty."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(args[0], ir.IntType(1)(0)))

    return types.int64(types.int64), build


@intrinsic
def add_eight(context: Any, out: Any, at: Any, cards: Any, value: Any) -> Any:
    """Add `value` to `out[at + i]` for each of the low eight bits `i` that is set, in one vector step."""

    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        ints, floats = ir.VectorType(ir.IntType(32), 8), ir.VectorType(ir.FloatType(), 8)

        def repeated(scalar: Any, vector: Any) -> Any:
            first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ints(None))

        data = target.make_array(signature.args[0])(target, builder, args[0]).data
        place = builder.bitcast(builder.gep(data, [args[1]]), floats.as_pointer())
        picked = builder.and_(repeated(args[2], ints), ints([1 << i for i in range(8)]))
        is_set = builder.icmp_unsigned("!=", picked, ints(None))
        added = builder.select(is_set, repeated(args[3], floats), floats(None))
        builder.store(builder.fadd(builder.load(place, align=4), added), place, align=4)
        return target.get_dummy_value()

    if out.dtype != types.float32 or out.layout != "C":
        return None
    return types.void(out, types.int64, types.int32, types.float32), build


@inline
def has(cards: int, card: int) -> int:
    return cards >> card & 1


@inline
def above(card: int) -> int:
    """Every card higher than `card`; with -1, every card."""
    return -1 << (card + 1)


@inline
def below(card: int) -> int:
    return (1 << card) - 1


@inline
def nth(cards: int, n: int) -> int:
    """The card of the set that has `n` others below it."""
    for passed in range(4):  # most hands are this short, and these steps need no branch
        cards &= cards - (passed < n)
    for _ in range(4, n):
        cards &= cards - 1
    return lowest(cards)
