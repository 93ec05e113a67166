"""The arguments and the ways of printing that commands share."""

import json
import math
import sys
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from offjack.runtime.errors import printable

if TYPE_CHECKING:
    from offjack.envs.game import Game

GameName = Annotated[str, typer.Argument(metavar="GAME", help="euchre or pitch.")]
HouseRules = Annotated[
    list[str] | None, typer.Option("--rule", metavar="KEY=VALUE", help="A house rule; may be repeated.")
]
Seed = Annotated[int, typer.Option(help="Keys the deals and every random choice.")]
Workers = Annotated[int | None, typer.Option(help="Cores to use; all by default.")]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Spread the work over this Ray cluster.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Play = Annotated[
    str, typer.Option(metavar="AGENT|own", help="Let this agent play everyone's cards, to measure bidding alone.")
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite the output file if there is one.")]


def open_game(name: str, rules: Sequence[str] | None = None) -> "Game":
    from offjack.envs.game import Game, load_game
    from offjack.runtime.options import parse_pairs

    announce_compilation()
    return Game(load_game(name).engine, parse_pairs(rules or ()))


@cache
def announce_compilation() -> None:
    from offjack.runtime.native.jit import on_first_compilation

    on_first_compilation(lambda: print("Compiling kernels. This happens once, and they are kept.", file=sys.stderr))


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """The first `text_columns` are set left and the rest right. The terminal's width changes nothing."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            c.ljust(w) if i < text_columns else c.rjust(w) for i, (c, w) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(padded).rstrip())


def interval(value: float, half_width: float | None, digits: int = 3) -> str:
    margin = "?" if half_width is None or math.isinf(half_width) else f"{half_width:.{digits}f}"
    return f"{value:+.{digits}f} ± {margin}"
