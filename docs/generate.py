"""Write the reference pages and the printable cards from what they list: `make docs`."""

import ast
import inspect
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from offjack.agents.playbook import playbook_of
from offjack.agents.rules.files import SHARED_FACTS, read_rule_set
from offjack.agents.shipped import rule_files
from offjack.envs import GAMES, load_game
from offjack.envs.encodings import rule_features
from offjack.envs.features import Features
from offjack.eval.studies.card_page import card_page
from offjack.runtime.options import spell_pairs
from offjack.train.settings import BiddingSettings, PlaySettings, Settings

NOTICE = "This page is written by `make docs`."


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(", "), ["---"] * len(header.split(", ")), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def encoding() -> list[str]:
    def features(parts: Features, first: int = 0) -> str:
        rows = [
            (first + start, width, f"`{name}`", text)
            for (name, (width, text)), start in zip(parts.parts.items(), parts.at, strict=True)
        ]
        return table("start, width, part, meaning", rows)

    parts = ["# Observations and actions", f"Card planes follow the order of the card actions. {NOTICE}"]
    for game in map(load_game, GAMES):
        first, rules = game.observation_size, rule_features(game.engine)
        parts += [
            f"## {game.name.title()}",
            f"Encoding 1 has {first} features. There are {game.actions} actions.",
            features(game.engine.features),
            f"Encoding 2 has {game.encoding_size(2)}: those, then the house rules, then what a player would count.",
            table("feature, meaning", enumerate(rules, first)),
            features(game.engine.more_features, first + len(rules)),
            table("action, meaning", enumerate(game.engine.actions)),
        ]
    return parts


def facts() -> list[str]:
    parts = ["# What a rule file can say", f"A fact that runs from 0 to 1 is a yes or no. {NOTICE}"]
    for game in map(load_game, GAMES):
        if playbook := playbook_of(game):
            known = {**playbook.facts, **SHARED_FACTS}
            styles = [
                (f"`{spell_pairs({style.name: style.default})}`", ", ".join(str(c).lower() for c in style.choices))
                for style in playbook.styles
            ]
            parts += [
                f"## {game.name.title()}",
                f"Bids: {', '.join(f'`{bid}`' for bid in playbook.bids)}.",
                table(
                    "fact, range, meaning", ((f"`{n}`", f"{f.low} to {f.high}", f.meaning) for n, f in known.items())
                ),
                table("`[play]` switch and default, values", styles),
            ]
    return parts


def remarks(kind: type) -> dict[str, str]:
    """The string under each field of a dataclass."""
    body = ast.parse(inspect.getsource(kind)).body[0].body
    fields = [(field, note) for field, note in pairwise(body) if isinstance(field, ast.AnnAssign)]
    return {field.target.id: note.value.value for field, note in fields if isinstance(note, ast.Expr)}


def settings() -> list[str]:
    parts = ["# Training settings", f"Change one with `--set KEY=VALUE`, or in a `--config` TOML file. {NOTICE}"]
    for stage, kind in (("bidding", BiddingSettings), ("play", PlaySettings)):
        rows = [
            (f"`{name}`", f"`{getattr(kind(), name)!r}`", text)
            for name, text in (remarks(Settings) | remarks(kind)).items()
            if name != "fine_tuning"
        ]
        parts += [f"## `train GAME {stage}`", table("setting, default, meaning", rows)]
    return parts


def pages() -> dict[Path, str]:
    docs = Path(__file__).parent
    texts = {f"reference/{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (encoding, facts, settings)}
    for game in map(load_game, GAMES):
        card = read_rule_set(rule_files(game)["card"])
        texts[f"cards/{game.name}.html"] = card_page(game, card)
    return {docs / name: text for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
