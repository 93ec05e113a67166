"""Who may know what: views, observations and the sampler."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from offjack.agents import load
from offjack.envs import load_game
from offjack.envs.adapters.spaces import FEATURE_LIMIT
from offjack.envs.rows import HIDDEN
from offjack.envs.transcript import transcript

TABLES = [
    load_game("euchre"),
    load_game("euchre", defend_alone=True, loner_lead="left_of_loner"),
    load_game("pitch"),
    load_game("pitch", stock="bidder_takes_all"),
    load_game("pitch", stock="rest_to_partner"),
    load_game("pitch", stock="one_draw", deal_size=10),
]
every_table = pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))


def twins(game, rows):
    """Other positions that look the same to the seat to act."""
    others = game.sample(game.view(rows), 1, seed=5)[:, 0].copy()
    others["rng_key"] = rows["rng_key"]
    return others


@every_table
def test_every_sample_replays_legally_to_the_same_view(table, positions):
    views = table.view(positions(table, 400))
    worlds = table.imagine(views, 1)[:, 0].copy()
    plan, worlds["history"] = worlds["history"].copy(), 0
    for turn in range(views["turn"].max()):
        which = np.flatnonzero(turn < views["turn"])
        table.step(worlds, plan[which, turn], which)  # which refuses an illegal action
    worlds["rng_key"] = views["rng_key"]
    assert table.view(worlds).tobytes() == views.tobytes()


@every_table
def test_moving_hidden_cards_changes_no_observation_and_no_sample(table, positions):
    rows = positions(table, 100)
    others = twins(table, rows)
    assert (others["hands"] != rows["hands"]).any(axis=1).mean() > 0.7
    for ours, theirs in zip(table.observe(rows), table.observe(others), strict=True):
        assert np.array_equal(ours, theirs)
    assert table.sample(table.view(rows), 2).tobytes() == table.sample(table.view(others), 2).tobytes()


@pytest.mark.parametrize("name", ["random", "basic", "learned", "net", "expert:samples=4", "best:samples=4"])
def test_moving_hidden_cards_changes_no_choice(game, name, positions):
    rows, agent = positions(game, 8), load(game, name)
    from_views = agent.act(game.view(rows))
    for whole in (rows, twins(game, rows)):
        assert np.array_equal(agent.act_in(whole, np.arange(len(rows))), from_views)


def shuffled_around(game, row, deck, tries, random):
    """Rejection sampling: shuffle all that the seat to act has not seen, and keep what looks the same."""
    view, size = game.view(row), game.engine.hand_size(game.rules)
    seat = view["seat"][0]
    seen = int(view["dealt"][0, seat]) | (int(view["drawn"][0, seat]) if game.name == "pitch" else 1 << deck[4 * size])
    free = [place for place, card in enumerate(deck) if not seen >> card & 1]
    decks = np.tile(deck, (tries, 1))
    decks[:, free] = random.permuted(decks[:, free], axis=1)
    rows = game.redeal(np.repeat(row, tries), decks)
    for turn, action in enumerate(view["history"][0, : view["turn"][0]]):
        legal = game.legal(rows)
        actions = (
            (random.random(legal.shape) * legal).argmax(axis=1) if action == HIDDEN else np.full(len(rows), action)
        )
        fits = legal[np.arange(len(rows)), actions] & (rows["turn"] == turn)
        rows = rows[fits]
        game.step(rows, actions[fits])
    return rows[game.view(rows).view(f"V{rows.itemsize}") == view.view(f"V{rows.itemsize}")]


@pytest.mark.parametrize(("table", "turns"), [(0, 9), (0, 8), (2, 7), (3, 7), (4, 7), (5, 6)])
def test_sample_frequencies_match_rejection_sampling(table, turns):
    game, random = TABLES[table], np.random.default_rng([table, turns])
    player, candidates = load(game, "basic"), []
    for _ in range(30):
        deck = random.permutation(len(game.engine.cards)).tolist()
        row = game.redeal(game.deal([0]), [deck])
        game.step(row, [game.engine.actions.index("pass") + 1])
        while row["turn"][0] < turns:
            game.step(row, player.act(game.view(row)))
        candidates.append((row, deck))
    row, deck = max(candidates, key=lambda pair: len(shuffled_around(game, *pair, 10_000, random)))  # the quickest
    exact = np.concatenate([shuffled_around(game, row, deck, 200_000, random) for _ in range(3)])
    ours = game.sample(game.view(row), 20_000)[0]
    assert len(exact) > 150
    for seat in {0, 1, 2, 3} - {row["seat"][0]}:
        summaries = [np.bitwise_count, lambda hands: np.frexp(hands)[1]]  # its length, and its highest card
        for summary in summaries:
            counts = [Counter(summary(rows["hands"][:, seat]).tolist()) for rows in (exact, ours)]
            assert counts[0].keys() <= counts[1].keys()
            common = [key for key, count in counts[1].items() if count * len(exact) > 5 * len(ours)]
            assert chi2_contingency([[count[key] for key in common] for count in counts]).pvalue > 1e-4


def test_every_feature_varies_and_stays_in_its_space(game, positions):
    table = load_game(game, **({"stock": "bidder_takes_all"} if game.name == "pitch" else {"defend_alone": True}))
    rows = np.concatenate([positions(table, 1500), positions(table, 300, whole_games=True)]).astype(game.engine.row)
    observations = np.concatenate([game.observe(rows, seat=seat)[0] for seat in (0, 1)])
    assert np.abs(observations).max() <= FEATURE_LIMIT
    assert np.flatnonzero(np.ptp(observations, axis=0) == 0).tolist() == []


def test_different_public_histories_encode_differently(game):
    rows, random, seen = np.repeat(game.deal([3]), 3000), np.random.default_rng(0), {}
    for _ in range(12):
        game.step(rows, (random.random((len(rows), game.actions)) * game.legal(rows)).argmax(axis=1))
        for view, observation in zip(game.view(rows, seat=0), game.observe(rows, seat=0)[0], strict=True):
            # Left out on purpose, in Pitch: which suit is trump and the order of one seat's burials.
            if game.name == "euchre" or (view["trump"] in (-1, 0) and not view["buried"]):
                history = view["history"].tobytes()
                assert seen.setdefault(observation.tobytes(), history) == history
    assert len(seen) > 1000


def test_a_transcript_hides_only_another_seats_discard():
    game = load_game("euchre")
    row = game.deal([0], dealers=[3])
    game.step(row, [game.engine.actions.index("pass") + 1])
    discard = np.flatnonzero(game.legal(row))[0]
    name = game.engine.action_names(row[0])[discard]
    game.step(row, [discard])
    assert [transcript(game, game.view(row, seat=seat))[1].name for seat in range(4)] == [None, None, None, name]
