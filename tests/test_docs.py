"""The manual and the examples, run as a reader would run them."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
from generate import pages

from offjack.agents.checkpoint import load_network
from offjack.agents.shipped import network_files
from offjack.app.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "checkpoints").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def test_the_reference_pages_are_up_to_date():
    assert {path: path.read_text("utf-8") for path in pages()} == pages(), "run `make docs`"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "manual"})


@every_page
def test_commands_parse_and_links_lead_somewhere(page):
    text, group = page.read_text("utf-8"), typer.main.get_command(app)
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("offjack "):
            _, name, *words = shlex.split(line.partition(" > ")[0], comments=True)
            group.commands[name].make_context(name, words)
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


def test_the_rule_file_in_the_guide_loads(offjack, tmp_path):
    (tmp_path / "mine.toml").write_text(blocks(ROOT / "docs" / "rule-files.md", "toml")[0])
    assert offjack("compare", "pitch", tmp_path / "mine.toml", "ladder", "--deals", 100)[0] == 0


def test_each_shipped_network_is_small_and_has_a_card_with_its_command(game):
    for path in network_files(game).values():
        assert path.stat().st_size < 5_000_000
        assert load_network(path, game)[1].command in path.with_suffix(".md").read_text("utf-8")


@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask")
@pytest.mark.parametrize(("name", "lines"), [("train_a_network", 40), ("your_own_module", 40), ("third_game", 200)])
def test_an_example_is_short_and_beats_random(name, lines, capsys):
    path = ROOT / "examples" / f"{name}.py"
    assert len(path.read_text("utf-8").splitlines()) < lines
    runpy.run_path(str(path), run_name="__main__")
    results = re.findall(r"against random: (\S+) ± (\S+)", capsys.readouterr().out)
    assert results
    assert all(float(points) > 2 * float(margin) for points, margin in results)
