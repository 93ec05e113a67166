"""Both trainers under Euchre's later house rules."""

import shlex
from pathlib import Path

import pytest

from offjack.agents import load
from offjack.agents.population.families import population_path
from offjack.envs import InputError, load_game
from offjack.eval import compare
from offjack.train import train

EVERY = {"no_trump": True, "going_under": "any_three", "partners_best": True, "benny": True}
NARROW_PLAYER = population_path(load_game("euchre"), "veteran")
NARROW_BIDDER = Path(__file__).parents[1] / "release" / "stored-0.2" / "bidding-run"
SMALL = {"updates": 2, "deals": 64, "monitor_deals": 20}


@pytest.mark.parametrize("network", [NARROW_PLAYER, NARROW_BIDDER], ids=["play", "bidding"])
def test_the_command_of_a_refusal_widens_the_network(network, offjack, tmp_path, monkeypatch):
    game = load_game("euchre", **EVERY)
    with pytest.raises(InputError) as refusal:
        load(game, network)
    command = shlex.split(str(refusal.value).partition("fine-tune it: offjack ")[2])[:-2]
    monkeypatch.chdir(tmp_path)
    assert offjack(*command, *(f"--set={name}={value}" for name, value in SMALL.items()), "--workers=1")[0] == 0
    result = compare(game, "runs/tuned", "random", deals=300)
    assert result.points_per_hand > result.ci95


@pytest.mark.parametrize("stage", ["bidding", "play"])
@pytest.mark.filterwarnings("error")
def test_a_network_trained_under_mixed_rules_plays_at_every_table(stage, tmp_path):
    train("euchre", stage, tmp_path, SMALL | {"deals": 512, "hidden": [16], "mixed_rules": 1}, workers=1)
    for rules in {}, EVERY:
        assert compare("euchre", tmp_path, "basic", deals=50, **rules).ci95 > 0


def test_rules_are_mixed_only_as_far_as_the_teacher_can_play(tmp_path):
    settings = SMALL | {"hidden": [16], "mixed_rules": 1, "teacher": str(NARROW_BIDDER)}
    train("euchre", "play", tmp_path, settings, workers=1)
    met = load("euchre", tmp_path).trained_under
    assert len(met["defend_alone"]) == 2 and len(met["no_trump"]) == 1
