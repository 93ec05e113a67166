"""The deals that training learns from."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from offjack.agents.winning import win_table
from offjack.envs.game import Game, load_game
from offjack.envs.rng import Stream
from offjack.envs.rows import Rows, join
from offjack.runtime.errors import InputError
from offjack.runtime.options import Option
from offjack.runtime.pool import shards
from offjack.train.settings import Settings

BLOCK = 256  # deals in a row that share their house rules


def training_deals(game: Game, settings: Settings, numbers: range, mixed: Sequence[Option] | None = None) -> Rows:
    """`mixed` is the house rules that `mixed_rules` may change, by default all."""
    if not settings.mixed_rules:
        return _deals(game, settings, numbers)
    blocks, mixed = shards(len(numbers), BLOCK, numbers.start), game.engine.house_rules if mixed is None else mixed
    return join([_deals(_drawn_rules(game, settings, block, mixed), settings, block) for block in blocks])


def _drawn_rules(game: Game, settings: Settings, numbers: range, mixed: Sequence[Option]) -> Game:
    """The run's own house rules, or for a share of the deals any mix that can be played, each as likely as the next."""
    rng = np.random.default_rng([settings.seed, numbers.start, 6])
    if rng.random() >= settings.mixed_rules:
        return game
    while True:
        with suppress(InputError):  # some rules do not go together
            return load_game(game, **{rule.name: rule.choices[int(rng.integers(len(rule.choices)))] for rule in mixed})


def _deals(game: Game, settings: Settings, numbers: range) -> Rows:
    """Fresh deals, a share of them at a random score of a game. Near the end, scores matter more and come oftener."""
    rows = game.deal(numbers, seed=settings.seed, stream=Stream.TRAINING)
    if not settings.game_share:  # and no winning chances need be worked out
        return rows
    random = np.random.default_rng([settings.seed, numbers.start, 1])
    in_game = random.random(len(rows)) < settings.game_share
    reach = game.target + min(game.max_reward // 2, -win_table(game).lowest)  # some games' scores never fall
    needed = 1 + (random.random((len(rows), 2)) ** 1.5 * reach).astype(int)
    rows["target"], rows["score"] = in_game * game.target, in_game[:, None] * (game.target - needed)
    return rows
