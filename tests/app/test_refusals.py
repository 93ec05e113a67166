"""Ordinary slips get one line that names the cause, before any work."""

import json

import gymnasium
import pytest

from offjack.agents.shipped import network_files
from offjack.envs import BatchEnv, InputError, load_game
from offjack.eval import compare
from offjack.train import train


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: compare("euchre", "better", "simple", deal=10), "deals"),
        (lambda: train("euchre", "play", "nowhere", resmue=True), "resume"),
        (lambda: gymnasium.make_vec("offjack/Pitch-v0", 2, opponent="ladder"), "opponents"),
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
