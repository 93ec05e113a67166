"""Fit the reader to the usual kinds of player: `python checkpoints/readers/fit.py GAME [BATCHES]`."""

import sys

import numpy as np
import torch
from torch import Tensor

from offjack.agents import load
from offjack.agents.choices import draw_actions
from offjack.agents.networks.checkpoint import write_tensors
from offjack.agents.networks.mlp import mlp
from offjack.agents.networks.modules import weights_of
from offjack.agents.search.company import Kind, usual_kinds
from offjack.agents.search.reader import identify, reader_path
from offjack.envs import Game, load_game
from offjack.envs.rows import Array, Rows, join
from offjack.train import PlaySettings
from offjack.train.deals import training_deals
from offjack.train.muon import Muon
from offjack.train.play.learner import ILLEGAL

HIDDEN = (64, 64)
BATCHES, DEALS, MINIBATCH, LEARNING_RATE = 500, 2048, 2048, 8e-3
TABLES = PlaySettings(seed=3, mixed_rules=0.3, game_share=0.3)


def policies(kinds: list[Kind], rows: Rows) -> Array:
    """[positions, kinds, actions]"""
    plain = {player: player.policy(rows) for player in {kind.player for kind in kinds}}
    found = np.stack([plain[kind.player] ** np.float32(1 / kind.temperature) for kind in kinds], axis=1)
    return found / found.sum(axis=2, keepdims=True)


def choices(game: Game, kinds: list[Kind], batch: int, rng: np.random.Generator) -> tuple[Rows, Array]:
    """The positions of hands that the kinds play together, and what each kind would do in them."""
    rows, log = training_deals(game, TABLES, range(batch * DEALS, (batch + 1) * DEALS)), []
    seated = rng.choice(len(kinds), (DEALS, 4), p=[kind.share for kind in kinds])
    while len(waiting := game.skip_forced(rows)):
        before = rows.take(waiting)
        probs = policies(kinds, before)
        own = probs[np.arange(len(waiting)), seated[waiting, before["seat"]]]
        game.step(rows, draw_actions(own, before, 0), waiting)
        log.append((before, probs))
    positions, probs = map(join, zip(*log, strict=True))
    return positions, probs


def loss(game: Game, module: torch.nn.Module, rows: Rows, targets: Tensor) -> Tensor:
    """The cross-entropy, with equal cards pooled as inference pools them."""
    observations, masks = map(torch.from_numpy, game.observe(rows))
    logits = module(observations).view_as(targets) + ILLEGAL * (1 - masks[:, None].float())
    pools, log_probs = torch.from_numpy(game.equals(game.view(rows))).long().clamp(min=0), logits.log_softmax(2)
    with torch.no_grad():  # a pool's target, shared out as the reader would, gives the gradient of the pooled loss
        probs, pools = logits.softmax(2), pools[:, None].expand_as(targets)
        wanted, given = (torch.zeros_like(x).scatter_add_(2, pools, x) for x in (targets, probs))
        targets = probs * (wanted / given.clamp(min=1e-30)).gather(2, pools)
    return -(targets * log_probs).sum((1, 2)).mean()


def main(name: str, batches: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    game, rng = load_game(name), np.random.default_rng(0)
    kinds = usual_kinds(load(game, "net"))
    module = mlp(game.observation_size, HIDDEN, len(kinds) * game.actions)
    first, first_biases, second, *others = module.parameters()
    optimizers = (
        Muon([first, second], LEARNING_RATE, 0.0, torch.float32),
        torch.optim.Adam([first_biases, *others], fused=True),
    )
    for batch in range(batches):
        rows, targets = choices(game, kinds, batch, rng)
        for part in np.array_split(rng.permutation(len(rows)), len(rows) // MINIBATCH):
            module.zero_grad()
            loss(game, module, rows.take(part), torch.from_numpy(targets[part])).backward()
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - batch / batches)
                optimizer.step()
    about = {"players": identify([kind.player for kind in kinds])}
    write_tensors(reader_path(game), weights_of(module), about)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else BATCHES)
