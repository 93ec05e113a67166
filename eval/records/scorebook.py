"""What a game supplies so that its deals can be read, written and replayed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from offjack.envs.game import GAMES, Game
from offjack.envs.kernels import MAX_HANDS
from offjack.envs.rows import Rows
from offjack.eval.records.document import Document
from offjack.eval.records.guess import Guess
from offjack.eval.records.record import Deal, Record
from offjack.runtime.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Scorebook:
    file_type: str
    suffix: str
    max_deals: int = MAX_HANDS
    has_up_card: bool = False
    marks_skipped_turns: bool = False
    """Whether a trick has a dash for each player who could not play."""
    read: Callable[[Document], Record]
    write: Callable[[Record], dict[str, Any]]

    guesses: Callable[[Game, Rows, Deal, Sequence[str]], Iterable[Guess]]
    """(game, a row with the dealer and score, deal, players): whole deals that may fit what is known."""
    completions: Callable[[Deal], Iterable[Deal]] = lambda _: ()
    """The deal with each card that an unknown move can have been, if they are few enough to try."""
    check_typed: Callable[[Game, Deal, int], None]
    """Refuse what the player in this seat cannot have seen."""
    note_down: Callable[[Game, Rows, Sequence[int]], Deal]
    """One finished hand. It holds no card that these seats have not seen."""
    goes_past_target: Callable[[Game], bool] = lambda _: False
    """Whether a team can stand at the target without having won."""


def scorebook_of(game: str) -> Scorebook:
    if game not in GAMES:
        raise InputError(f"{game} has no record format: records are for {' and '.join(GAMES)}")
    return import_module(f"offjack.eval.records.{game}").SCOREBOOK
