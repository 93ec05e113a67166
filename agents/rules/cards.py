"""Which rule file is the agent `card` at a table: the one that `offjack card` kept for it, or the shipped one."""

import hashlib
import json
from pathlib import Path

import platformdirs

from offjack.agents.playbook import playbook_of
from offjack.envs.game import GAMES, Game
from offjack.runtime.errors import InputError, shell_command
from offjack.runtime.options import Value, spell_pairs

CARD = "card"


def card_file(game: Game) -> Path | None:
    """None at a table where no card is known to beat the published rules."""
    playbook = playbook_of(game)
    if playbook is None:
        return None
    if kept_card(game).is_file():
        return kept_card(game)
    return playbook.rule_files().get(CARD) if shipped_card_serves(game) else None


def shipped_card_serves(game: Game) -> bool:
    return not _changed_rules(game)


def kept_card(game: Game) -> Path:
    """Rules at their defaults are no part of the name, so a table keeps its card when a release adds a rule."""
    table = hashlib.sha256(json.dumps([game.name, _changed_rules(game)], sort_keys=True).encode()).hexdigest()
    return Path(platformdirs.user_data_dir("offjack", appauthor=False), "cards", table[:16], f"{CARD}.toml")


def no_card(game: Game) -> InputError:
    """The refusal of `card` where `card_file` has none."""
    words = ["offjack", CARD, game.name if game.name in GAMES else "FILE.py:NAME"]
    for name, value in _changed_rules(game).items():
        words += ["--rule", spell_pairs({name: value})]
    return InputError(f"no card is known to beat the published rules at this table; find one: {shell_command(words)}")


def _changed_rules(game: Game) -> dict[str, Value]:
    """A card is for single hands, which have no target."""
    return {name: value for name, value in game.changed_rules.items() if name != "target"}
