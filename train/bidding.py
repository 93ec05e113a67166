"""Learned bidding: the value of every legal bid, regressed on contract tables.

Each deal's auction is grown as a tree. Its leaves are looked up in the contract table, and values are
backed up under the softmax of the network's own estimates. Only auctions with a fair chance of arising
are grown in full; the others follow the network's favourite bid to a leaf.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from offjack.agents.base import AFTER_AUCTION, Agent
from offjack.agents.choices import legal_softmax
from offjack.agents.winning import win_table, worth
from offjack.agents.wrappers import Split
from offjack.envs.rows import AUCTION, Array, Rows, join, team_sign
from offjack.eval.contracts import ContractTable, branch, contract_table
from offjack.runtime.pool import shards
from offjack.train.deals import BLOCK, training_deals
from offjack.train.learner import Learner, Step
from offjack.train.lineup import Lineup, Seating
from offjack.train.settings import BiddingSettings

SHARD = 1024
RARE = 0.15  # auctions less likely than this are grown in full only now and then, and weighted up to match
SHARPNESS = 20.0  # the network's outputs are values times this, so that they also serve as logits


class _Examples(NamedTuple):
    """Decisions to learn from. Values are to the bidder's team, in standard deviations of a hand's reward."""

    rows: Rows
    targets: Array
    """Each bid's value, less that of the decision."""
    weights: Array
    values: Array
    reach: Array


class BiddingLearner(Learner[BiddingSettings]):
    stage, decides = "bidding", "bidding"

    def build(self) -> dict[str, nn.Module]:
        self.card_player = self.load(self.settings.play)
        return {}

    def agent(self) -> Agent:
        return Split(self.player(), self.card_player)

    def rival(self) -> Agent:
        rules = super().rival()
        return Split(rules, self.card_player, rules.name)

    def steps(self, number: int) -> Iterator[Step]:
        settings = self.settings
        cooling = settings.last_temperature / settings.temperature
        temperature = settings.temperature * cooling ** self.anneal(number, 0, 1)
        work = partial(_examples, self.lineup(number), self.card_player, settings, temperature)
        size = BLOCK if settings.mixed_rules else SHARD  # a contract table is for one mix of house rules
        parts = self.pool.map(work, shards(settings.deals, size, number * settings.deals))
        rows, *columns = map(join, zip(*parts, strict=True))
        for places, targets, weights, worths, reach in self.minibatches(number, np.arange(len(rows)), *columns):
            logits, values = self.model(self.model.inputs(rows, places.cpu().numpy(), self.device)[0])
            loss = (weights * (logits / SHARPNESS - targets).square()).sum() / len(places)
            figures = {"loss/values": loss, "schedule/temperature": torch.tensor(temperature)}
            yield self.with_value((loss, figures), values, worths, reach / reach.mean())


def _examples(
    lineup: Lineup, player: Agent, settings: BiddingSettings, temperature: float, numbers: range
) -> _Examples:
    rows = training_deals(player.game, settings, numbers)
    tree = _Tree(lineup.seat(settings.seed, numbers), contract_table(rows, player), temperature, settings, numbers)
    tree.values(rows, np.arange(len(rows)), np.ones(len(rows)))
    positions, *columns = map(join, zip(*tree.examples, strict=True))
    return _Examples(positions, *(column.astype(np.float32) for column in columns))


class _Tree:
    def __init__(
        self, seating: Seating, table: ContractTable, temperature: float, settings: BiddingSettings, numbers: range
    ) -> None:
        self.game, self.seating, self.table = seating.network.game, seating, table
        self.temperature, self.exploration = temperature, settings.exploration
        self.random = np.random.default_rng([settings.seed, numbers.start])
        self.examples: list[_Examples] = []

    def grow(self, rows: Rows, deals: Array, reach: Array) -> Array:
        """Try every bid in these open auctions, keep them as examples, and return their values to seats 0 and 2."""
        estimates, legal = self.seating.network.logits(rows) / SHARPNESS, self.game.legal(rows)
        policy = legal_softmax(estimates / self.temperature, legal)
        uniform = legal / legal.sum(axis=1, keepdims=True)
        attention = reach[:, None] * ((1 - self.exploration) * policy + self.exploration * uniform)

        children, parents, actions = branch(self.game, rows, legal)
        values = np.zeros_like(policy)
        values[parents, actions] = self.values(children, deals[parents], attention[parents, actions])
        expected = (policy * values).sum(axis=1)

        shortfall = np.where(legal, estimates, -np.inf).max(axis=1, keepdims=True) - estimates
        # Hopeless bids have the noisiest values and need the least accuracy.
        weights, sign = reach[:, None] * legal / (1 + np.square(2 * shortfall)), team_sign(rows["seat"])
        self.examples.append(
            _Examples(rows, sign[:, None] * (values - expected[:, None]), weights, sign * expected, reach)
        )
        return expected

    def values(self, rows: Rows, deals: Array, reach: Array) -> Array:
        """The values of these auctions to seats 0 and 2. The likely ones are grown, at the learner's next turn."""
        self.seating.let_others_move(rows, deals, AFTER_AUCTION)
        in_full = (rows["phase"] == AUCTION) & (self.random.random(len(rows)) * RARE < reach)
        grown, followed = np.flatnonzero(in_full), np.flatnonzero(~in_full)
        values, leaves = np.empty(len(rows)), rows.take(followed)
        self.seating.play(leaves, deals[followed], AFTER_AUCTION)
        self.table.finish(leaves, deals[followed])
        values[followed] = worth(self.game, leaves) / win_table(self.game).spread
        if len(grown):
            values[grown] = self.grow(rows.take(grown), deals[grown], np.maximum(reach[grown], RARE))
        return values
