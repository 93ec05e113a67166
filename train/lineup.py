"""Who sits with the learner in training. It always holds seat 0, and by default all four."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from offjack.agents.base import Agent, take_turns
from offjack.agents.networks.scorer import Scorer
from offjack.agents.settled import play_for_results
from offjack.envs.rows import DONE, SEATS, Array, Rows

SELF, PAST = "self", "past"


@dataclass(frozen=True)
class Seating:
    """The players of one shard's deals."""

    network: Scorer
    others: list[Agent]
    places: Array
    """[deal, seat]: the place in `others` of who sits there, or `len(others)` for the learner."""

    def let_others_move(self, rows: Rows, deals: Array | slice = slice(None), until: int = DONE) -> None:
        """Play on, in place, up to the learner's next choice. `deals` says which deal each row is from."""
        if self.others:
            take_turns(rows, self.others, self.places[deals], until)

    def play(self, rows: Rows, deals: Array, until: int) -> None:
        """The same, with the learner taking its favourite actions too."""
        take_turns(rows, [*self.others, self.network], self.places[deals], until)

    def finish(self, rows: Rows, deals: Array) -> None:
        """The same to the end, for the points alone."""
        play_for_results(rows, [*self.others, self.network], self.places[deals])


@dataclass(frozen=True)
class Lineup:
    """The learner, and the pools from which its partner and opponents are drawn. It may be in them itself."""

    network: Scorer
    partners: Sequence[Agent] = ()
    opponents: Sequence[Agent] = ()
    crowd: Sequence[Agent] = ()
    """A partner and an opponent, who sit in for `crowd_share` of the deals."""
    crowd_share: float = 0.0

    def seat(self, seed: int, numbers: range) -> Seating:
        others = list(dict.fromkeys(a for a in (*self.partners, *self.opponents, *self.crowd) if a is not self.network))
        places, rng = np.full((len(numbers), SEATS), len(others)), np.random.default_rng([seed, numbers.start, 3])
        for seats, pool in ([2], self.partners), ([1, 3], self.opponents):
            if pool:
                places[:, seats] = rng.choice([[*others, self.network].index(a) for a in pool], (len(numbers), 1))
        if self.crowd:
            draws = rng.random((len(numbers), 1)) / self.crowd_share  # the middle third of them has both
            places[:, [2]] = np.where(draws < 2 / 3, others.index(self.crowd[0]), places[:, [2]])
            places[:, [1, 3]] = np.where(abs(draws - 2 / 3) < 1 / 3, others.index(self.crowd[1]), places[:, [1, 3]])
        return Seating(self.network, others, places)
