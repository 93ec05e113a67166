"""A user's own game on the command line: with a playbook, and with rules alone."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from offjack.app.shared import GAME_NAMES, open_game
from offjack.envs import GAMES, InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
WHIST = f"{EXAMPLES / 'third_game_playbook.py'}:WHIST"


@pytest.fixture
def rules_only(tmp_path, monkeypatch):
    open_game(WHIST)
    text = "from dataclasses import replace\nimport third_game\nGAME = replace(third_game.WHIST, playbook=None)"
    (tmp_path / "bare_whist.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield "bare_whist:GAME"
    sys.modules.pop("bare_whist", None)


def test_help_lists_the_games():
    assert sorted(GAMES) == GAME_NAMES


def test_a_playbook_brings_rule_files_a_card_and_diff(offjack, refused, tmp_path):
    (tmp_path / "mine.toml").write_text(offjack("rules", WHIST, "longest")[1])
    assert json.loads(offjack("compare", WHIST, tmp_path / "mine.toml", "random", "--json")[1])["points_per_hand"] > 0.3
    assert f"offjack card {WHIST}" in refused("compare", WHIST, "card", "longest")
    code, printed, _ = offjack("card", WHIST, "--scale", 0.05)
    assert code == 0 and "more for its ace" in printed
    found = json.loads(offjack("diff", WHIST, "card", "longest", "--json", "--html", tmp_path / "diff.html")[1])
    assert found["points_per_hand"] > found["ci95"]
    assert any("the ace of trump" in row["holding"] for row in found["differences"])
    assert "a card (the higher)" in offjack("diff", WHIST, "longest", "random", "--top", 100)[1]


def test_a_playbook_brings_the_general_stages_of_a_study(offjack, refused, tmp_path):
    options = "--out", tmp_path / "study", "--scale", 0.05, "--bot", "expert:samples=4", "--json"
    (tmp_path / "mute.toml").write_text('game = "whist"')
    results = {}
    for stage, *rules in ("mine", tmp_path / "mute.toml"), ("judge",), ("freeze",), ("final",), ("discover",):
        code, out, err = offjack("study", WHIST, stage, *rules, *options)
        assert code == 0, err
        results[stage] = json.loads(out)
    assert results["mine"]["leaks"] and results["final"]["rules"][0]["keep"]
    assert results["discover"]["against_published"][0]["gain"] > 0
    assert "no published study" in refused("study", WHIST, "published")


def test_rules_alone_are_compared_and_the_rest_is_refused(rules_only, offjack, refused, tmp_path):
    assert offjack("compare", rules_only, "random", "random", "--deals", 10)[0] == 0
    (tmp_path / "mine.toml").write_text('game = "whist"')
    for command, *more in ("diff", "random", "random"), ("card",), ("study", "mine"), ("rules", tmp_path / "mine.toml"):
        assert "needs a playbook" in refused(command, rules_only, *more)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere.py:GAME", "no file 'nowhere.py'"),
        ("no_such_module:GAME", "cannot load"),
        (WHIST.replace(":WHIST", ":WIST"), "it has WHIST"),
        ("json.py:GAME", "another module called json"),
    ],
)
def test_a_game_that_cannot_be_opened(name, message, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "json.py").touch()
    assert message in refused("compare", name, "random", "random")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"auction": {}}, "add .seat"), ({"hand_kind": ("aces",)}, "did you mean 'ace'"), ({"published": "x"}, "x.toml")],
)
def test_a_playbook_that_does_not_hang_together_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(open_game(WHIST).engine.playbook, **change)
