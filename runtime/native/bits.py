"""Sets of cards, or of actions, as the bits of one integer. These run only inside kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from offjack.runtime.native.jit import inline

_X86_DEPOSIT = "llvm.x86.bmi.pdep.64"  # spreads one number's low bits over the set bits of another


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
def either(context: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that`, with no branch for the processor to guess wrong."""

    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), build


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


@intrinsic
def nth(context: Any, cards: Any, n: Any) -> Any:
    """The card of the set that has `n` others below it."""

    def build(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        if "+bmi2" not in target.codegen().magic_tuple()[-1]:
            return target.compile_internal(builder, _nth_by_counting, signature, args)
        word = ir.IntType(64)
        deposit = cgutils.get_or_insert_function(builder.module, ir.FunctionType(word, [word] * 2), _X86_DEPOSIT)
        return builder.cttz(builder.call(deposit, [builder.shl(word(1), args[1]), args[0]]), ir.IntType(1)(0))

    return types.int64(types.int64, types.int64), build


def _nth_by_counting(cards: int, n: int) -> int:
    for _ in range(n):
        cards &= cards - 1
    return lowest(cards)
