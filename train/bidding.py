"""Learned bidding: the value of every legal bid, by regression.

Each deal's auction is grown as a tree. Its leaves are played out, and their values are backed up under the softmax of
the network's own estimates. Only auctions with a fair chance of arising are grown in full; the others follow the
network's favourite bid to a leaf.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from offjack.agents.base import AFTER_AUCTION, Agent
from offjack.agents.choices import legal_softmax
from offjack.agents.compiled import CompiledAgent
from offjack.agents.winning import win_table, worth
from offjack.agents.wrappers import Split
from offjack.envs.rows import AUCTION, Array, Rows, join, team_sign
from offjack.eval.contracts import ContractTable, branch
from offjack.train.batches import Minibatch, joined
from offjack.train.learner import Algorithm, Learner, Loss
from offjack.train.lineup import Seating
from offjack.train.settings import BiddingSettings

RARE = 0.15  # auctions less likely than this are grown in full only now and then, and weighted up to match
SHARPNESS = 20.0  # the network's outputs are values times this, so that they also serve as logits


class Targets(NamedTuple):
    """Values are to the bidder's team, in standard deviations of a hand's reward."""

    rows: Rows
    advantages: Any
    """[decision, bid]: the bid's value, less that of the decision."""
    weights: Any
    """[decision, bid]"""
    values: Any
    reach: Any
    """How likely the decision is to arise."""


class _Level(NamedTuple):
    """The auctions in which the learner has made so many bids. `grown` says in which of them every bid is tried."""

    grown: Array
    rows: Rows
    reach: Array
    policy: Array
    weights: Array
    branches: tuple[Array, Array]
    """For each auction of the next level, its place among `rows` and the bid that leads to it."""


class BiddingLearner(Learner[BiddingSettings]):
    stage, decides = "bidding", "bidding"
    shard_size, slice_size = 512, 1024

    def build(self) -> dict[str, nn.Module]:
        self.card_player = self.load(self.settings.play)
        return {}

    def agent(self) -> Agent:
        return Split(self.player, self.card_player)

    def rival(self) -> Agent:
        rules = super().rival()
        return Split(rules, self.card_player, rules.name)

    def algorithm(self, number: int) -> Algorithm:
        play = partial(grow_trees, self.card_player, self._temperature(number), self.settings.exploration)
        return Algorithm(play, self._loss)

    def update(self, number: int) -> dict[str, float]:
        return super().update(number) | {"schedule/temperature": self._temperature(number)}

    def _temperature(self, number: int) -> float:
        cooling = self.settings.last_temperature / self.settings.temperature
        return self.settings.temperature * cooling ** self.anneal(number, 0, 1)

    def _loss(self, minibatch: Minibatch[Targets]) -> Loss:
        targets, (logits, values) = minibatch.targets, self.model(minibatch.inputs)
        loss = (targets.weights * (logits / SHARPNESS - targets.advantages).square()).sum() / len(logits)
        weights = targets.reach / targets.reach.mean()
        return self.with_value((loss, {"loss/values": loss}), values, targets.values, weights)


def grow_trees(
    card_player: Agent, temperature: float, exploration: float, seating: Seating, rows: Rows, rng: np.random.Generator
) -> Targets:
    """Grow the auctions of these fresh deals a level at a time, play all their leaves out, and back the values up."""
    game, levels, leaves = seating.network.game, [], []
    deals, reach = np.arange(len(rows)), np.ones(len(rows))
    while len(rows):
        seating.let_others_move(rows, deals, AFTER_AUCTION)
        grown = (rows["phase"] == AUCTION) & (rng.random(len(rows)) * RARE < reach)
        leaves.append((rows.compress(~grown), deals[~grown]))
        rows, deals, reach = rows.compress(grown), deals[grown], np.maximum(reach[grown], RARE)

        estimates, legal = seating.network.logits(rows) / SHARPNESS, game.legal(rows)
        policy = legal_softmax(estimates / temperature, legal)
        # Hopeless bids have the noisiest values and need the least accuracy.
        shortfall = np.where(legal, estimates, -np.inf).max(axis=1, keepdims=True) - estimates
        weights = reach[:, None] * legal / (1 + np.square(2 * shortfall))
        children, parents, bids = branch(game, rows, legal)
        levels.append(_Level(grown, rows, reach, policy, weights, (parents, bids)))

        attention = (1 - exploration) * policy[parents, bids] + exploration / legal.sum(axis=1)[parents]
        rows, deals, reach = children, deals[parents], reach[parents] * attention

    rows, deals = map(join, zip(*leaves, strict=True))
    seating.play_favourites(rows, deals, partial(game.skip_forced, until=AFTER_AUCTION))
    if isinstance(card_player, CompiledAgent):  # rules ignore the bids that did not win, so auctions can share results
        ContractTable(card_player).finish(rows, deals)
    else:
        card_player.finish(rows)
    return _back_up(levels, worth(game, rows) / win_table(game).spread)


def _back_up(levels: list[_Level], leaf_values: Array) -> Targets:
    """`leaf_values` are to seats 0 and 2, level after level."""
    found, below = [], np.empty(0)
    for level in reversed(levels):
        bid_values = np.zeros_like(level.policy)
        bid_values[level.branches] = below
        expected, sign = (level.policy * bid_values).sum(axis=1), team_sign(level.rows["seat"])
        columns = sign[:, None] * (bid_values - expected[:, None]), level.weights, sign * expected, level.reach
        found.append(Targets(level.rows, *(column.astype(np.float32) for column in columns)))

        leaf_values, own_leaves = np.split(leaf_values, [len(leaf_values) - np.count_nonzero(~level.grown)])
        below = np.empty(len(level.grown))
        below[level.grown], below[~level.grown] = expected, own_leaves
    return joined(found)
