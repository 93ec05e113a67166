"""What a study needs to know about a game, beyond its playbook: how players speak of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module

from offjack.agents.playbook import Playbook
from offjack.agents.rules.files import Rule
from offjack.envs.game import Game
from offjack.envs.rows import Row
from offjack.eval.studies.report import Section
from offjack.eval.studies.study import Study


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    playbook: Playbook
    situation: tuple[str, ...]
    """The facts by which a leak report tells situations apart."""
    holding: tuple[str, ...]
    """The same for hands."""
    countable: Mapping[str, str]
    """The facts that a point count may weigh, each with its words."""
    counting: str
    """The sentence that says which cards a point count is of."""
    choosing: str
    """What a printed card says of choosing among its lines."""
    example: Callable[[Row, int], str]
    """(position, suit offered): the hand, and all else that a reader needs to follow it."""
    occasions: Mapping[str, tuple[str, ...]]
    """When a line of a card may apply: its words, and its conditions. The simpler come first."""
    special_hands: Mapping[str, tuple[str, ...]]
    """More occasions, that turn on the hand. The count is fitted without them, so that it still ranks suits."""
    bids: Mapping[str, str]
    """The bids that a card may make, from the lowest, each with its words."""
    standing_rules: tuple[Rule, ...] = ()
    """Rules that every card begins with."""
    max_lines: int
    net_weight: float
    """How much mining heeds `net`'s card play beside `basic`'s, so that no rule fits one player's habits."""
    net_deals: int
    published: Callable[[Study, bool], list[Section]]
    """Reruns the published study, in full if asked."""

    def say_count(self, count: Mapping[str, int]) -> str:
        """What is taken away gets a sentence of its own, so that no minus sign can be read as running on."""
        added = ", ".join(f"{weight} {self.countable[fact]}" for fact, weight in count.items() if weight > 0)
        taken = ", ".join(f"{-weight} {self.countable[fact]}" for fact, weight in count.items() if weight < 0)
        return f"{self.counting}. Count {added}." + f" Then take away {taken.replace(' more ', ' ')}." * bool(taken)


def vocabulary_of(game: Game) -> Vocabulary:
    return import_module(f"offjack.eval.studies.{game.name}").VOCABULARY
