"""Mixed partnerships, each board's own result, and leagues of every kind."""

import csv
import json

import numpy as np
import pytest

from offjack.agents import Agent
from offjack.envs import InputError
from offjack.eval import compare, gate, league


def test_each_of_four_agents_sits_with_its_partner_and_holds_its_rivals_cards(game):
    class Spy(Agent):
        def act(self, views):
            seats.setdefault(self.name, set()).update(views["seat"].tolist())
            return self.game.legal(views).argmax(axis=1)

    seats, (a, b, c, d) = {}, (Spy(game, name) for name in "abcd")
    result = compare(game, a, b, partner_a=c, partner_b=d, play="own", deals=50)
    assert seats == {"a": {0, 1}, "b": {0, 1}, "c": {2, 3}, "d": {2, 3}}
    assert (result.a, result.partner_a, result.b, result.partner_b) == tuple("acbd")


def test_a_weak_partner_costs_and_the_same_one_on_both_sides_cancels(game):
    def points(**partners):
        return compare(game, "net", "net", play="own", deals=300, **partners).points_per_hand

    assert points(partner_a="random") == -points(partner_b="random") < -0.3
    assert points(partner_a="random", partner_b="random") == points(partner_a="net") == 0
    assert gate(game.name, "basic", "basic", partner_b="random", fixed=True, target=9)["verdict"] == "pass"


@pytest.mark.parametrize("size", [("--deals", 5000), ("--games", 600)])
def test_per_deal_results_are_the_same_bytes_for_any_workers_and_add_up(game, size, offjack, tmp_path):
    command = "compare", game.name, "learned", "basic", "--partner-a", "card", "--play", "own", *size, "--json"
    one, two = (offjack(*command, "--workers", n, "--csv", tmp_path / f"{n}.csv")[1] for n in (1, 2))
    assert one.replace("1.csv", "2.csv") == two
    assert (tmp_path / "1.csv").read_bytes() == (tmp_path / "2.csv").read_bytes()
    kept = compare(game, "learned", "basic", partner_a="card", play="own", per_deal=True, **{size[0][2:]: size[1]})
    with (tmp_path / "1.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert {name: [row[name] for row in rows] for name in rows[0]} == {n: c.tolist() for n, c in kept.per_deal.items()}
    assert kept.to_dict().items() < json.loads(one).items()
    assert kept.per_deal["value"].mean() == pytest.approx(kept.win_rate or kept.points_per_hand)


def test_a_boards_columns_say_what_happened_at_each_table(game):
    boards = compare(game, "card", "basic", deals=500, per_deal=True).per_deal
    assert boards["deal"].tolist() == list(range(500))
    assert ((boards["reward_1"] + boards["reward_2"]) / 2 == boards["value"]).all()
    alike = (boards["maker_1"] == boards["maker_2"]) & (boards["contract_1"] == boards["contract_2"])
    assert 0.05 < alike.mean() < 1 and not boards["value"][alike].any()


def test_a_csv_that_cannot_be_written_is_refused_first_and_a_failed_match_leaves_none(tmp_path):
    (tmp_path / "there.csv").write_text("mine")
    for path, message in ("there.csv", "already there"), ("no/new.csv", "folder that exists"), ("new.csv", "raised"):
        with pytest.raises(InputError, match=message):
            compare("pitch", lambda _: 1 / 0, "ladder", play="own", csv=tmp_path / path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("there.csv", "mine")]


def test_compare_says_when_it_takes_an_agents_cards_away(offjack):
    def note(a, *more):
        return json.loads(offjack("compare", "euchre", a, "better", "--deals", 9, "--json", *more)[1]).get("note")

    assert "basic played the cards of net" in note("net", "--play", "basic")
    assert note("net") is note("learned", "--play", "basic") is note("net", "--play", "net") is None


def points(a, b, **partners):
    return pytest.approx(compare("pitch", a, b, play="own", deals=400, **partners).points_per_hand, abs=1e-6)


def test_a_league_of_one_against_a_pool_and_of_mixed_teams():
    result = league("pitch", ["ladder"], against=["never", "careful+random"], partner="card", deals=400)
    assert (result["agents"], result["columns"]) == (["ladder+card"], ["never", "careful+random"])
    expected = [
        points("ladder", "never", partner_a="card"),
        points("ladder", "careful", partner_a="card", partner_b="random"),
    ]
    assert result["points_per_hand"] == [expected]
    assert result["ratings"] == [pytest.approx(np.mean(result["points_per_hand"]), abs=1e-6)]


def test_cross_play_is_each_pair_as_partners_against_the_published_rules(offjack, tmp_path):
    command = "league", "pitch", "random", "net", "--cross-play", "--deals", 400, "--plot", tmp_path / "table.png"
    result = json.loads(offjack(*command, "--json")[1])
    mixed = points("random", "ladder", partner_a="net")
    assert (result["agents"], result["against"]) == (["net", "random"], ["ladder"])
    assert result["points_per_hand"] == [[points("net", "ladder"), mixed], [mixed, points("random", "ladder")]]
    assert "as partner, against ladder" in offjack(*command, "--force")[1]


def test_labels_name_a_leagues_rows_and_columns(offjack, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bid=4.toml").write_text(offjack("rules", "pitch", "ladder4")[1])
    entries = "bid=4.toml", "my file = bid=4.toml", "pair=careful+random", "--against", "foe=never", "--deals", 50
    result = json.loads(offjack("league", "pitch", *entries, "--json")[1])
    assert (result["agents"], result["columns"]) == (["bid=4.toml", "my file", "pair"], ["foe"])
    assert result["labels"] == {"my file": "bid=4.toml", "pair": "careful+random", "foe": "never"}
    in_python = league("pitch", {"pair": ("careful", "random")}, against={"foe": "never"}, deals=50)
    assert (in_python["agents"], in_python["ratings"]) == (["pair"], result["ratings"][2:])
    assert "a is entered twice" in refused("league", "pitch", "a=ladder", "a=never")
    assert "did you mean 'ladder'" in refused("league", "pitch", "a=lader", "never")
