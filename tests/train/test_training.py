"""Both trainers, and the care of their folders."""

import errno
import json
import os
import shlex
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from offjack.agents.networks.checkpoint import load_network
from offjack.envs import load_game
from offjack.eval import compare
from offjack.train import DivergedError, train
from offjack.train.muon import orthogonalise
from offjack.train.play.ppo import advantages
from offjack.train.play.schedule import PlayLearner

TINY = {"updates": 6, "deals": 128, "hidden": [16], "save_every": 2, "monitor_deals": 50}
STAGES = {"bidding": TINY, "play": TINY | {"warm_up": 3, "look_ahead": 0.3, "teacher": "basic"}}
SHORT = {"updates": 40, "minibatch": 512, "warm_up": 0, "learning_rate": 0.005}


def drawn(run):
    curves = EventAccumulator(str(run / "tensorboard")).Reload()
    points = {tag: [(point.step, point.value) for point in curves.Scalars(tag)] for tag in curves.Tags()["scalars"]}
    return {tag: found for tag, found in points.items() if found}


def flags(settings):
    return [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]


@pytest.mark.parametrize(
    ("stage", "settings", "tags"),
    [
        ("bidding", {"updates": 40, "minibatch": 256}, {"loss/values"}),
        ("play", SHORT | {"look_ahead": 0, "precision": "float32"}, {"loss/policy", "loss/critic"}),
        ("play", SHORT | {"look_ahead": 1, "precision": "bfloat16"}, {"loss/policy"}),
    ],
)
def test_a_short_run_learns_and_draws_curves(game, stage, settings, tags, tmp_path):
    path = train(game, stage, tmp_path, settings | {"deals": 256, "hidden": [32], "monitor_deals": 100}, workers=1)
    result = compare(game, path, "random", play="basic" if stage == "bidding" else "own", deals=2000)
    assert result.points_per_hand > 10 * result.ci95
    logged = set(drawn(tmp_path))
    assert tags < logged
    assert any(tag.startswith("points_per_hand") for tag in logged)


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_keeps_a_gradients_directions_and_evens_out_their_lengths(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), False)
    evened = left.T @ orthogonalise(left * torch.logspace(0, -2, 8) @ right, torch.float32) @ right.T
    assert torch.allclose(evened, evened.diag().diag(), atol=1e-3)
    assert 0.6 < evened.diag().min() <= evened.diag().max() < 1.3


def test_advantages_change_sign_with_the_team():
    values, teams, last = np.float32([0.1, 0.3, -0.2]), np.int8([0, 1, 1]), np.array([False, False, True])
    rewards = np.array([-1.0, 1, 1])
    assert advantages(values, teams, last, rewards, 1.0) == pytest.approx(rewards - values)
    assert advantages(values, teams, last, rewards, 0.0) == pytest.approx([-0.4, -0.5, 1.2])


@pytest.mark.parametrize("stage", STAGES)
def test_the_command_in_a_checkpoint_makes_it_again(stage, offjack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = train("pitch", stage, "first", STAGES[stage], workers=1, min_bid=5)
    label = load_network(path, load_game("pitch"))[1]
    assert label.house_rules["min_bid"] == 5
    assert offjack(*shlex.split(label.command)[1:], "--workers", 1)[0] == 0
    assert (tmp_path / "runs" / f"pitch-{stage}" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("fails_at", [2, 3, 4])
def test_a_run_resumed_after_a_full_disk_ends_as_an_unbroken_one(stage, fails_at, offjack, tmp_path, monkeypatch):
    whole, writes, fsync = train("euchre", stage, tmp_path / "whole", STAGES[stage], workers=1), [], os.fsync

    def filling(descriptor):
        writes.append(descriptor)
        if len(writes) > fails_at:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    command = "train", "euchre", stage, "--out", tmp_path / "broken", "--workers", 1
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", filling)
        assert "No space left" in offjack(*command, *flags(STAGES[stage]))[2]
    assert offjack(*command, "--resume")[0] == 0
    assert (tmp_path / "broken" / whole.name).read_bytes() == whole.read_bytes()
    assert drawn(tmp_path / "broken") == drawn(whole.parent)


def test_a_killed_run_resumes(tmp_path):
    settings = STAGES["play"] | {"updates": 60}
    command = ["train", "euchre", "play", "--out", tmp_path / "killed", "--workers", "1", *flags(settings)]
    with subprocess.Popen([sys.executable, "-m", "offjack.app.main", *command]) as process:
        while process.poll() is None and not (tmp_path / "killed" / "state.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert process.returncode != 0
    resumed = train("euchre", "play", tmp_path / "killed", resume=True, workers=1)
    assert resumed.read_bytes() == train("euchre", "play", tmp_path / "whole", settings, workers=1).read_bytes()


def test_a_diverging_run_keeps_its_last_good_network(tmp_path, monkeypatch):
    update = PlayLearner.update

    def exploding(learner, number):
        if number == 3:
            learner.optimizers["adam"].param_groups[0]["lr"] = 1e30
        return update(learner, number)

    monkeypatch.setattr(PlayLearner, "update", exploding)
    with pytest.raises(DivergedError, match=r"update 4.*last good"):
        train("euchre", "play", tmp_path, STAGES["play"], workers=1)
    assert compare("euchre", tmp_path / "network.safetensors", "random", deals=10).deals == 10


def test_no_folder_is_overwritten_or_mixed(refused, tmp_path):
    path = train("euchre", "bidding", tmp_path / "run", TINY)
    before = path.read_bytes()
    assert "--resume" in refused("train", "euchre", "bidding", "--out", path.parent)
    assert "its seed is 0, not 1" in refused(
        "train", "euchre", "bidding", "--out", path.parent, "--resume", "--seed", 1
    )
    assert "different job" in refused("train", "pitch", "bidding", "--out", path.parent, "--resume")
    assert "other files" in refused("train", "euchre", "bidding", "--out", tmp_path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lerning_rate = 0.1", "did you mean 'learning_rate'"),
        ("updates = 0", "'updates' cannot be 0"),
        ("clip = nan", "finite"),
        ("format = 2", "upgrade"),
        ('start_from = "basic"', "teacher"),
    ],
)
def test_bad_settings_are_refused(refused, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    assert message in refused("train", "euchre", "play", "--out", tmp_path / "run", "--config", tmp_path / "mine.toml")
    assert not (tmp_path / "run").exists()


def test_a_missing_device_is_refused(refused, tmp_path):
    assert "device" in refused("train", "euchre", "bidding", "--out", tmp_path, "--device", "cuda:99")


def test_a_search_can_be_the_teacher(game, tmp_path):
    settings = TINY | {
        "updates": 2,
        "deals": 8,
        "start_from": "net",
        "teacher": "best:samples=2",
        "learning_rate": 1e-5,
    }
    path = train(game, "play", tmp_path, settings)
    assert compare(game, path, "random", play="own", deals=300).points_per_hand > 0.5


def test_the_exploiter_learns_against_its_victim(game, offjack, tmp_path):
    settings = flags(
        {"updates": 30, "warm_up": 0, "deals": 256, "hidden": [32], "start_from": "", "learning_rate": 0.005}
    )
    out = offjack("exploit", game.name, "random", "--out", tmp_path, *settings, "--deals", 2000, "--json")[1]
    assert json.loads(out)["points_per_hand"] > 10 * json.loads(out)["ci95"]
