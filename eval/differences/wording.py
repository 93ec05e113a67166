"""What `diff` needs to know about a game: how its players speak of bids, holdings and cards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

from offjack.agents.playbook import Playbook
from offjack.agents.rules.files import Condition
from offjack.envs.game import GAMES, Game
from offjack.envs.rows import Row
from offjack.runtime.errors import InputError

SEAT_WORDS = ("first seat", "second seat", "third seat", "dealer")
Phrase = str | tuple[str, str] | Callable[[int, int], str]
"""For a count, words with `{}` in its place and `{s}` for a plural. For a fact of two values, the words for each.
Otherwise a function of the lowest and the highest value."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    playbook: Playbook
    calls: Mapping[str, str]
    """The playbook's bids that `diff` tells apart, each with its words."""
    auction: Mapping[str, Phrase]
    """The facts of the auction so far that a group may be told by, besides the seat."""
    holding: Mapping[str, Phrase]
    situation: tuple[str, str]
    """The two facts of the auction by which the hands that fit no group are sorted."""
    needed: Callable[[list[Condition]], list[Condition]]
    """The conditions, less any that a player would not bother to say beside the others."""
    kind: tuple[str, str, str]
    """The facts that make a kind of holding, each below 8."""
    say_kind: Callable[[int, int, int], str]
    """Its short name, for the heat map."""
    phases: Mapping[int, str]
    """Words for the decisions between the auction and the play."""
    moves: tuple[str, ...]
    """Kinds of move after the auction."""
    move_kind: Callable[[Row, int], int]
    """`inline`, (view, action): its place among `moves`."""
    trumps: int
    """The set of the card actions that are trumps."""

    def say(self, conditions: list[Condition], phrases: Mapping[str, Phrase]) -> str:
        """Those of the conditions that there are phrases for, in the phrases' order."""
        said = {c.fact: self._phrase(c, phrases[c.fact]) for c in conditions if c.fact in phrases}
        return ", ".join(said[fact] for fact in phrases if said.get(fact))

    def _phrase(self, condition: Condition, phrase: Phrase) -> str:
        (_, low, high), fact = condition, self.playbook.facts[condition.fact]
        if not isinstance(phrase, str):
            return phrase[low > fact.low] if isinstance(phrase, tuple) else phrase(low, high)
        if low == high:
            amount = str(low or "no")
        else:
            amount = (
                f"{low} or more" if high == fact.high else f"at most {high}" if low == fact.low else f"{low} to {high}"
            )
        return phrase.format(amount, s="" if high == 1 else "s")


def wording_of(game: Game) -> Wording:
    if game.name not in GAMES:
        raise InputError(f"diff has no words for {game.name}: it is for {' and '.join(GAMES)}; use compare")
    return import_module(f"offjack.eval.differences.{game.name}").WORDING
