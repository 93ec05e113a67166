"""Learned bidding: the value of every legal bid, regressed on contract tables.

Each deal's auction is grown as a tree. Its leaves are looked up in the contract table, and values are
backed up under the softmax of the network's own estimates. Only auctions with a fair chance of arising
are grown in full; the others follow the network's favourite bid to a leaf.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn

from offjack.agents.base import AFTER_AUCTION, Agent, Split
from offjack.agents.networks.choices import legal_softmax
from offjack.agents.networks.modules import mlp
from offjack.agents.networks.scorer import Scorer
from offjack.agents.registry import load
from offjack.agents.winning import win_table, worth
from offjack.envs.rows import AUCTION, Array, Rows, team_sign
from offjack.eval.contracts import ContractTable, branch, contract_table
from offjack.runtime.pool import shards
from offjack.train.loop import Learner, training_deals
from offjack.train.settings import BiddingSettings

SHARD = 1024
RARE = 0.15  # auctions less likely than this are grown in full only now and then, and weighted up to match
SHARPNESS = 20.0  # the network's outputs are values times this, so that they also serve as logits


@dataclass(frozen=True)
class _Examples:
    """Decisions to learn from. A target is a bid's value less the value of the decision, for the bidder."""

    rows: list[Rows]
    targets: list[Array]
    weights: list[Array]


class BiddingLearner(Learner[BiddingSettings]):
    stage, decides = "bidding", "bidding"

    def build(self) -> dict[str, nn.Module]:
        self.player = load(self.game, self.settings.play)
        return {"network": mlp(self.game.observation_size, self.settings.hidden, self.game.actions)}

    def agent(self) -> Agent:
        return Split(self.snapshot(), self.player)

    def rival(self) -> Agent:
        rules = super().rival()
        return Split(rules, self.player, rules.name)

    def update(self, number: int) -> dict[str, float]:
        settings = self.settings
        cooling = settings.last_temperature / settings.temperature
        temperature = settings.temperature * cooling ** self.anneal(number, 0, 1)
        work = partial(_targets, self.snapshot(), self.player, settings, temperature)
        parts = zip(*self.pool.map(work, shards(settings.deals, SHARD, number * settings.deals)), strict=True)
        losses = []
        for observations, targets, weights in self.minibatches(number, *map(np.concatenate, parts)):
            errors = self.modules["network"](observations) / SHARPNESS - targets
            loss = (weights * errors.square()).sum() / len(errors)
            self.descend(loss)
            losses.append(loss.detach())
        return {"loss/values": torch.stack(losses).mean().item(), "schedule/temperature": temperature}


def _targets(
    network: Scorer, player: Agent, settings: BiddingSettings, temperature: float, numbers: range
) -> tuple[Array, Array, Array]:
    """Observations, targets and weights from one shard of deals."""
    rows = training_deals(network.game, settings, numbers)
    tree = _Tree(network, contract_table(rows, player), temperature, settings, numbers)
    tree.grow(rows, np.arange(len(rows)), np.ones(len(rows)))
    examples = tree.examples
    observations = np.concatenate([network.game.observe(rows)[0] for rows in examples.rows])
    return observations, np.concatenate(examples.targets, dtype="f4"), np.concatenate(examples.weights, dtype="f4")


class _Tree:
    def __init__(
        self, network: Scorer, table: ContractTable, temperature: float, settings: BiddingSettings, numbers: range
    ) -> None:
        self.game, self.network, self.table = network.game, network, table
        self.temperature, self.exploration = temperature, settings.exploration
        self.random = np.random.default_rng([settings.seed, numbers.start])
        self.examples = _Examples([], [], [])

    def grow(self, rows: Rows, deals: Array, reach: Array) -> Array:
        """Try every bid in these open auctions, add them to the examples, and return their values to seats 0 and 2."""
        estimates, legal = self.network.logits(rows) / SHARPNESS, self.game.legal(rows)
        policy = legal_softmax(estimates / self.temperature, legal)
        uniform = legal / legal.sum(axis=1, keepdims=True)
        attention = reach[:, None] * ((1 - self.exploration) * policy + self.exploration * uniform)

        children, parents, actions = branch(self.game, rows, legal)
        values = np.zeros_like(policy)
        values[parents, actions] = self._values(children, deals[parents], attention[parents, actions])
        expected = (policy * values).sum(axis=1)

        shortfall = np.where(legal, estimates, -np.inf).max(axis=1, keepdims=True) - estimates
        self.examples.rows.append(rows)
        self.examples.targets.append(team_sign(rows["seat"][:, None]) * (values - expected[:, None]))
        # Hopeless bids have the noisiest values and need the least accuracy.
        self.examples.weights.append(reach[:, None] * legal / (1 + np.square(2 * shortfall)))
        return expected

    def _values(self, rows: Rows, deals: Array, reach: Array) -> Array:
        in_full = (rows["phase"] == AUCTION) & (self.random.random(len(rows)) * RARE < reach)
        grown, followed = np.flatnonzero(in_full), np.flatnonzero(~in_full)
        values, leaves = np.empty(len(rows)), rows.take(followed)
        self.network.play(leaves, AFTER_AUCTION)
        self.table.finish(leaves, deals[followed])
        values[followed] = worth(self.game, leaves) / win_table(self.game).spread
        if len(grown):
            values[grown] = self.grow(rows.take(grown), deals[grown], np.maximum(reach[grown], RARE))
        return values
