"""The two promises: programs written against 9d1caae still run, and what it stored still opens.

Everything in `stored/` was written by that release. The runs and the study were stopped partway. Add a sample for
each later version of a format, and change none.
"""

import json
import runpy
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from offjack.eval import compare
from offjack.eval.records import read_record, write_record
from offjack.train import train

HERE = Path(__file__).parent
RUNS = [("pitch", "bidding"), ("euchre", "play")]
EXAMPLES_IMPORTS = {
    "agents.network": "mlp",
    "envs.aec": "wrapped_env CardEnv",
    "envs.bits": "above below count either has highest lowest nth",
    "envs.engine": "Engine",
    "envs.features": "Features mark_score mark_seat mark_seats over score_part",
    "envs.jit": "constants inline kernel",
    "envs.memory": "add_to_set index mark_set",
    "envs.rng": "Stream fork pick pick_several roll shuffle uniform",
    "envs.rows": "AUCTION DONE PLAY SEATS Array Row clear_table left_of partner row_type team",
}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "stored", tmp_path / "stored"))


def read(name):
    return json.loads(Path(name).read_text("utf-8"))


@pytest.mark.filterwarnings("ignore")
def test_the_released_program_prints_what_it_did(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(HERE / "program.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == (HERE / "transcript.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("module", EXAMPLES_IMPORTS)
def test_the_paths_that_the_examples_imported_still_lead_there(module):
    assert set(EXAMPLES_IMPORTS[module].split()) <= set(dir(import_module(f"offjack.{module}")))


@pytest.mark.parametrize(("game", "stage"), RUNS)
def test_a_checkpoint_plays_as_it_did(stored, game, stage):
    then = read(f"{stage}-match.json")
    now = compare(game, then["a"], then["b"], play="own", deals=then["deals"], **then["house_rules"]).to_dict()
    assert then.keys() <= now.keys()
    assert now["points_per_hand"] == pytest.approx(then["points_per_hand"], abs=0.01)  # processors round differently


@pytest.mark.parametrize(("game", "stage"), RUNS)
def test_a_stopped_run_carries_on_from_its_weights(stored, game, stage):
    before = load_file(f"{stage}-run/network.safetensors")
    after = load_file(train(game, stage, f"{stage}-run", resume=True, workers=1))
    assert 0 < max(np.abs(after[name] - before[name]).max() for name in before) < 0.02


def test_a_stopped_study_keeps_its_ledger_and_steps_and_ends_as_it_did(stored, offjack):
    steps = {path: path.read_bytes() for path in Path("study").glob("step-*")}
    code, out, err = offjack("study", "pitch", "final", "pitch.toml", "--out", "study", "--scale", 0.01, "--json")
    assert code == 0, err
    then, now = read("study-final.json"), json.loads(out)
    for section in "rules", "against_bot":
        assert all(old.items() <= new.items() for old, new in zip(then[section], now[section], strict=True))
    assert steps and all(path.read_bytes() == content for path, content in steps.items())


@pytest.mark.parametrize("name", ["euchre-record.egn", "pitch-record.json"])
def test_a_record_opens_whole(stored, name):
    write_record(read_record(name), "again")
    assert read("again") == read(name)


def test_a_game_written_against_the_release_still_plays():
    """`third_game.py` is that release's example, as it was."""
    whist = runpy.run_path(str(HERE / "third_game.py"))["WHIST"]
    result = compare(whist, "search:rollout=random,samples=8", "random", play="own", deals=200)
    assert result.points_per_hand > 2 * result.ci95
