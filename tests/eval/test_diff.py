"""`diff`: where two agents differ, and what that is worth."""

import csv
import json
import re
import tracemalloc

import numpy as np
import pytest

from offjack.agents import load
from offjack.agents.rules.files import Rule
from offjack.envs import load_game
from offjack.eval import compare, diff

MATCHES = [
    ("euchre", "learned", "better", {"play": "basic"}),
    (
        "euchre",
        "net",
        "simple",
        {"play": "own", "defend_alone": True, "stick_the_dealer": False, "canadian_loner": True},
    ),
    ("euchre", "random", "z-score", {"play": "own", "partner_a": "better", "defend_alone": True}),
    ("pitch", "learned", "ladder", {"play": "careful", "min_bid": 5}),
    ("pitch", "net", "random", {"play": "own", "stock": "bidder_takes_all", "stick_the_dealer": False}),
]


@pytest.mark.parametrize(("game", "a", "b", "options"), MATCHES)
def test_the_rows_add_up_to_compares_figure_whatever_the_workers(game, a, b, options):
    found, whole = (run(game, a, b, deals=5000, seed=3, **options) for run in (diff, compare))
    assert sum(row["points_per_hand"] for row in found.differences) == pytest.approx(whole.points_per_hand, abs=1e-12)
    assert (found.points_per_hand, found.ci95) == (whole.points_per_hand, whole.ci95)
    stages = {row["stage"] for row in found.differences}
    assert stages == ({"auction", "play"} if options["play"] == "own" else {"auction"})
    in_auction = sum(row["points_per_hand"] for row in found.differences if row["stage"] == "auction")
    assert sum(cell["points_per_hand"] for cell in found.by_seat_and_holding) == pytest.approx(in_auction)
    assert found == diff(game, a, b, deals=5000, seed=3, workers=1, **options)


def test_an_agent_never_differs_from_itself(game, offjack, tmp_path):
    files = "--html", tmp_path / "page.html", "--csv", tmp_path / "rows.csv"
    assert "never differed" in offjack("diff", game.name, "net", "net", "--play", "own", "--deals", 50, *files)[1]


def test_the_two_rules_between_the_ladders_are_found_and_nothing_else():
    rows = diff("pitch", "ladder", "ladder4", deals=100_000).differences
    lone_ace = "the ace, no tops besides the ace, the 3"
    assert {(row["seat"], row["holding"], row["a"], row["b"], row["purity"]) for row in rows} == {
        ("any seat but the dealer", lone_ace, "pass", "bid 4", 1),  # the dealer is stuck
        ("any seat", lone_ace, "pass", "bid 5", 1),
        ("any seat", "no ace, 3 or more tops besides the ace", "bid 5", "pass", 1),
    }
    assert {row["situation"] for row in rows} == {"no bid yet", "an opponent's bid is 4"}


def test_an_example_is_a_deal_on_which_the_two_really_choose_so(game):
    agents = load(game, "learned"), load(game, "basic")
    for example in (e for row in diff(game, *agents, deals=2000).differences[:10] for e in row["examples"]):
        rows = game.deal([example["deal"]], stream="match")
        for move in filter(None, example["moves"].split(", ")):
            game.step(rows, [game.engine.action_names(rows[0]).index(move)])
        assert game.engine.hand_names(rows[0], rows["seat"][0]) == example["hand"].split()
        chosen = [game.engine.action_names(rows[0])[agent.act(game.view(rows))[0]] for agent in agents]
        assert chosen == [example["a"], example["b"]]


def test_the_top_rows_as_a_rule_file_gain_about_what_they_predict(tmp_path):
    rows = [row for row in diff("euchre", "learned", "better", deals=200_000).differences if "when" in row][:5]
    better = load("euchre", "better").rule_set
    added = [Rule(name=f"row_{n}", when=row["when"], bid=row["bid"]) for n, row in enumerate(rows)]
    (tmp_path / "mine.toml").write_text(better.with_rules(*better.rule, *added).to_toml())
    gained = compare("euchre", tmp_path / "mine.toml", "better", deals=400_000, seed=1).points_per_hand
    assert gained == pytest.approx(sum(row["points_per_hand"] for row in rows), rel=0.3)


def test_memory_does_not_grow_with_the_deals(monkeypatch):
    monkeypatch.setattr("offjack.eval.differences.pricing.MAX_CHOOSING_DEALS", 10_000)

    def peak(deals):
        tracemalloc.start()
        diff("pitch", "ladder", "never", deals=deals, workers=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(300_000) < 1.1 * peak(50_000)


def test_the_command_writes_json_csv_and_a_page_in_which_names_stay_text(offjack, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / (name := "=<b>x.toml")).write_text(offjack("rules", "pitch", "ladder4")[1])
    command = "diff", "pitch", name, "never", "--deals", 3000, "--csv", "rows.csv", "--html", "page.html"
    result = json.loads(offjack(*command, "--json")[1])
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert sum(float(row["points_per_hand"]) for row in rows) == pytest.approx(result["points_per_hand"], abs=1e-6)
    assert rows[0]["agent_a"] == f"'{name}"
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page and "<b>x" not in page and 'class="heat"' in page
    assert not re.search(r"±&nbsp;0\.0+<", page)
    assert offjack(*command, "--force", "--top", 2)[1].count("as with") == 2
    monkeypatch.setattr(type(load_game("pitch")), "deal", None)
    assert "already there" in refused(*command)
    assert "folder that exists" in refused("diff", "pitch", "ladder", "never", "--csv", "no/rows.csv")
    assert "not euchre" in refused("diff", "euchre", name, "better")


def test_every_row_has_an_honest_interval():
    def rows(deals, seed):
        found = diff("euchre", "basic:lead=simple", "basic:discard=lowest", deals=deals, seed=seed, workers=1)
        return {
            tuple(row[part] for part in ("seat", "situation", "holding", "a", "b")): row for row in found.differences
        }

    truth, covered = rows(200_000, 0), []
    for seed in range(1, 41):
        for key, row in rows(600, seed).items():
            assert row["ci95"] > 0 and row["each_time_ci95"] > 0
            if key[2] != "the rarest differences":
                assert row["boards"] >= 10
                covered.append(abs(row["points_each_time"] - truth[key]["points_each_time"]) <= row["each_time_ci95"])
    assert len(covered) > 200 and np.mean(covered) > 0.94


def test_a_matched_bid_is_named_as_it_is_made():
    rows = diff("pitch", "ladder", "never", deals=5000, dealer_matches="any").differences
    examples = [(row["a"], example["a"]) for row in rows if row["a"] != "one call" for example in row["examples"]]
    assert all(said == made for said, made in examples)
    rows = diff("pitch", "ladder", "basic", deals=20_000, dealer_matches="any").differences
    assert any(row["seat"] == "dealer" and row["a"] == "bid 4" and "bid is 4" in row["situation"] for row in rows)
