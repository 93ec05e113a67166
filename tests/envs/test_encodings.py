"""Encoding 2, and the history as tokens."""

from itertools import product

import numpy as np
import pytest

from offjack.envs import InputError, load_game, token_count
from offjack.envs.rows import DONE, HIDDEN


def test_encoding_2_is_encoding_1_and_then_tells_every_mix_of_house_rules_apart(game, positions):
    rules, added = game.engine.house_rules, set()
    mixes = list(product(*(rule.choices for rule in rules), (5, game.target)))
    for *choices, target in mixes:
        rows = load_game(game, **dict(zip((r.name for r in rules), choices, strict=True)), target=target).start_games(
            [0]
        )
        first, second = (game.observe(rows, encoding=version)[0][0] for version in (1, 2))
        assert second[: game.observation_size].tolist() == first.tolist()
        added.add(second[game.observation_size :].tobytes())
    assert len(added) == len(mixes)
    with pytest.raises(InputError, match="encoding must be"):
        game.observe(rows, encoding=3)


@pytest.mark.parametrize(
    ("name", "rules"), [("euchre", {"defend_alone": True}), ("pitch", {"stock": "bidder_takes_all"})]
)
def test_the_history_is_each_move_with_its_seat_as_the_viewer_saw_it(name, rules):
    game, rng = load_game(name, **rules), np.random.default_rng(0)
    rows, movers = game.deal(range(300)), []
    keen = np.where(np.array(game.engine.actions) == "pass", rng.choice([1, 8], (300, 1)), 1)
    while (rows["phase"] != DONE).any():
        for seat in range(4):
            views, tokens = game.view(rows, seat=seat), game.history(rows, seat=seat)
            actions = np.where(views["history"] == HIDDEN, game.actions, views["history"])[:, : len(movers)]
            moves = 2 + (np.array(movers).reshape(-1, 300).T - seat) % 4 * (game.actions + 1) + actions.astype(int)
            expected = np.where(np.arange(len(movers)) < rows["turn"][:, None], moves, 0)
            assert (tokens[:, 0] == 1).all() and not tokens[:, len(movers) + 1 :].any()
            assert tokens[:, 1 : len(movers) + 1].tolist() == expected.tolist()
            assert tokens.tolist() == game.history(views, seat=seat).tolist()
            assert tokens.max() < token_count(game.actions)
        movers.append(rows["seat"].astype(int))
        game.step(rows, (rng.random(keen.shape) * keen * game.legal(rows)).argmax(axis=1))
