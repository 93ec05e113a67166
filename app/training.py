"""Commands that train networks."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from offjack.app.shared import GameName, HouseRules, Ray, Workers, open_game, plain

Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder: the network, its state and its curves.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; may be repeated.")]
Resume = Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")]
Device = Annotated[str, typer.Option(help="Where torch trains: cpu, cuda, mps.")]
TrainingSeed = Annotated[int | None, typer.Option("--seed", help="Short for --set seed=S.")]


def train(
    game: GameName,
    stage: Annotated[str, typer.Argument(metavar="bidding|play", help="The auction alone, or the whole hand.")],
    out: Out,
    config: Config = None,
    changes: Changes = None,
    seed: TrainingSeed = None,
    resume: Resume = False,
    device: Device = "cpu",
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
) -> int:
    """Train a network, and print its path."""
    from offjack.envs.options import parse_pairs
    from offjack.train import DivergedError, train

    table, settings = open_game(game, rule), _settings(config, changes, seed)
    given: dict[str, Any] = parse_pairs(rule or ())
    try:
        path = train(
            table, stage, out, settings, resume=resume, device=device, workers=workers, ray=ray, progress=True, **given
        )
    except DivergedError as error:
        print(f"offjack: error: {plain(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("offjack: stopped; add --resume to carry on from the last save", file=sys.stderr)
        raise
    print(path)
    return 0


def _settings(config: Path | None, changes: list[str] | None, seed: int | None) -> dict[str, Any]:
    from offjack.envs.options import parse_pairs
    from offjack.train.settings import read_settings_file

    stored = read_settings_file(config) if config else {}
    return stored | parse_pairs(changes or ()) | ({} if seed is None else {"seed": seed})
