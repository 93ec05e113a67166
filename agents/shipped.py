"""The rule files and networks that come with offjack, and agents from files like them."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from offjack.agents.base import Agent, Split
from offjack.agents.compiled import Random
from offjack.agents.networks.checkpoint import load_network
from offjack.agents.networks.perceptron import Perceptron
from offjack.agents.playbook import playbook_of
from offjack.agents.rules.agent import RuleAgent
from offjack.agents.rules.files import read_rule_set
from offjack.envs.game import Game
from offjack.runtime.errors import blame


def rule_files(game: Game) -> dict[str, Path]:
    """The shipped rule files by name. Where no file is called `basic`, that name stands for the published one."""
    playbook = playbook_of(game)
    if playbook is None:
        return {}
    return {"basic": playbook.rule_files()[playbook.published]} | playbook.rule_files()


def network_files(game: Game) -> dict[str, Path]:
    paths = sorted(Path(str(files("offjack.checkpoints"))).glob(f"{game.name}-*.safetensors"))
    return {path.stem.removeprefix(f"{game.name}-"): path for path in paths}


def from_rule_file(game: Game, path: Path, name: str, styles: Mapping[str, str] | None = None) -> RuleAgent:
    rule_set = read_rule_set(path)
    with blame(name if styles else str(path)):
        return RuleAgent(game, rule_set.model_copy(update={"play": rule_set.play | dict(styles or {})}), name)


def from_network_file(game: Game, path: Path, name: str) -> Agent:
    weights, label = load_network(path, game)
    network = Perceptron(game, weights, name, label.house_rules)
    return Split(network, basic(game), name) if label.decides == "bidding" else network


def basic(game: Game) -> Agent:
    """The rule-based player, or `random` for a game that has none."""
    return from_rule_file(game, rule_files(game)["basic"], "basic") if playbook_of(game) else Random(game)


def yardstick(game: Game) -> Agent:
    """The best published rules, or `random` for a game that has none."""
    playbook = playbook_of(game)
    if playbook is None:
        return Random(game)
    return from_rule_file(game, rule_files(game)[playbook.published], playbook.published)
