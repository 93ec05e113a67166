"""Who the search takes the other seats for: players that it was told of, or one of several kinds."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.population.families import typical_member
from offjack.agents.search.reader import Reader
from offjack.envs.rows import SEATS, Array

NOISE_RATE = 0.08
"""The probability allowed that a known player acts at random instead.

It bounds what one surprise can cost a deal, so that an opponent who plays otherwise misleads the search
only so far. If no deal explains an action, all pay alike and nothing changes.
"""
ODD_ONE_OUT = 0.4  # the probability that a seat's kind is drawn apart from that of the table


class Kind(NamedTuple):
    """A model of a seat's moves: a player's policy at a temperature, with some noise. In rollouts that player sits."""

    player: Agent
    temperature: float = 1.0
    noise: float = NOISE_RATE
    share: float = 1.0
    """How common the kind is."""


def usual_kinds(own: Agent) -> list[Kind]:
    """A player like the searcher's own; a person, who has the same ideas less surely; and a plain rule-follower."""
    return [Kind(own, 1.0, 0.02, 0.5), Kind(own, 5.0, 0.03, 0.35), Kind(typical_member(own.game), 1.0, 0.01, 0.15)]


class Company:
    """`known` has the player at some places clockwise from the searcher. The others are each of one of `kinds`.

    A lineup is a kind for each place. The searcher's own place holds the first kind. `reader` stands in for the
    policies of `kinds`.
    """

    def __init__(self, kinds: Sequence[Kind], known: Mapping[int, Agent], reader: Reader | None = None) -> None:
        self.open_kinds, self.known, self.reader = list(kinds), dict(known), reader
        self.kinds = list(dict.fromkeys([*kinds, *map(Kind, known.values())]))
        self.players = list(dict.fromkeys(kind.player for kind in self.kinds))
        choices = [[self.kinds.index(Kind(known[p]))] if p in known else range(len(kinds)) for p in range(1, SEATS)]
        self.lineups: Array = np.array(list(product([0], *choices)), np.int8)
        self.seatings: Array = np.array([self.players.index(k.player) for k in self.kinds], np.int8)[self.lineups]
        """Laid out as `lineups`: who, of `players`, plays the rollouts there."""

        shares = np.array([kind.share for kind in kinds]) / sum(kind.share for kind in kinds)
        given_table = ODD_ONE_OUT * shares + (1 - ODD_ONE_OUT) * np.eye(len(kinds))
        unknown = [place for place in range(1, SEATS) if place not in known]
        self.prior: Array = shares @ given_table[:, self.lineups[:, unknown]].prod(axis=2)
        """The probability of each lineup, before any move is seen."""
