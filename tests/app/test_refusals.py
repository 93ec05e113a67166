"""Ordinary slips get one line that names the cause, before any work."""

import json
import shlex
from importlib.metadata import version

import gymnasium
import pytest

from offjack.agents.shipped import network_files
from offjack.envs import BatchEnv, InputError, load_game
from offjack.eval import compare
from offjack.runtime.errors import shell_command
from offjack.train import train


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: compare("euchre", "better", "simple", deal=10), "deals"),
        (lambda: train("euchre", "play", "nowhere", resmue=True), "resume"),
        (lambda: gymnasium.make_vec("offjack/Pitch-v1", 2, opponent="ladder"), "opponents"),
        (lambda: BatchEnv("pitch", 2, episodes="game"), "episode"),
        (lambda: compare("pitch", "ladder", "never", min_bids=5), "min_bid"),
    ],
)
def test_a_mistyped_keyword_gets_the_right_guess(call, meant):
    with pytest.raises(InputError, match=f"unknown keyword or house rule .* did you mean '{meant}'"):
        call()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[rule]\nname = "a"\nbid = 4', "[[rule]], not [rule]"),
        ('[[rule]]\nname = "a"\nbid = 0x' + "f" * 50_000, "too large"),
    ],
    ids=["single brackets", "a huge number"],
)
def test_a_slip_in_a_rule_file(refused, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(f'game = "pitch"\n{text}')
    assert message in refused("compare", "pitch", tmp_path / "mine.toml", "ladder")


def test_a_job_file_with_no_settings(refused, tmp_path):
    job = {"format": 1, "job": "train play", "game": "euchre", "house_rules": {}}
    (tmp_path / "job.json").write_text(json.dumps(job))
    assert "no settings" in refused("train", "euchre", "play", "--out", tmp_path, "--resume")


@pytest.mark.parametrize("command", [("league", "pitch", "ladder", "never"), ("chances", "pitch", "ladder")])
def test_a_bad_plot_name_is_refused_before_any_hand_is_played(command, refused, tmp_path, monkeypatch):
    monkeypatch.setattr("offjack.envs.Game.deal", None)
    assert ".png or .svg" in refused(*command, "--plot", tmp_path / "x.pdfx")


def test_changed_weights_fail_their_checksum(refused, tmp_path):
    data = network_files(load_game("euchre"))["learned"].read_bytes()
    (tmp_path / "mine.safetensors").write_bytes(data[:-4] + b"1234")
    assert "fails its checksum" in refused("compare", "euchre", tmp_path / "mine.safetensors", "better")


@pytest.mark.parametrize(
    "command",
    [
        "compare pitch m+1.toml ladder --csv m+1.toml",
        "compare pitch ladder search:rollout=m+1.toml,samples=2 --csv ./m+1.toml",
        "compare pitch ladder never --partner-b blind:m+1.toml --csv m+1.toml",
        "compare pitch . never --csv network.safetensors",
        "compare pitch bot:act never --csv bot.py",
        "diff pitch ladder never --play m+1.toml --html m+1.toml",
    ],
)
def test_no_output_may_be_an_input(command, refused, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "m+1.toml", "bot.py", "network.safetensors":
        (tmp_path / name).write_text('game = "pitch"')
    assert "is an input too" in refused(*command.split(), "--force")
    assert {path.read_text() for path in tmp_path.iterdir()} == {'game = "pitch"'}


def test_a_suggested_command_is_quoted_for_the_systems_own_shell(monkeypatch):
    words = ["offjack", "--set", r"start_from=C:\My Runs\a.safetensors", "hidden=[8,8]", r"runs\b", "seed=1"]
    monkeypatch.setattr("sys.platform", "linux")
    assert shlex.split(shell_command(words)) == words
    monkeypatch.setattr("sys.platform", "win32")
    expected = r'offjack --set "start_from=C:\My Runs\a.safetensors" "hidden=[8,8]" runs\b seed=1'
    assert shell_command(words) == expected


def test_the_version_is_printed(offjack):
    assert offjack("--version") == (0, f"offjack {version('offjack')}\n", "")
