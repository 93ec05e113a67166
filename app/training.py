"""Commands that train networks."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from offjack.app import interrupts
from offjack.app.matches import print_comparison
from offjack.app.shared import (
    Force,
    GameName,
    HouseRules,
    Json,
    Ray,
    Workers,
    interval,
    open_game,
    print_json,
    print_table,
)
from offjack.runtime.errors import printable
from offjack.runtime.files import check_output
from offjack.runtime.options import parse_pairs

Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder: the network, its state and its curves.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; may be repeated.")]
Model = Annotated[
    str | None,
    typer.Option(metavar="MODULE:MAKE", help="Your own network: make(observation_size, actions) -> nn.Module."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")]
Device = Annotated[str, typer.Option(help="Where torch trains: cpu, cuda, mps.")]
TrainingSeed = Annotated[int | None, typer.Option("--seed", help="Short for --set seed=S.")]


def train(
    name: GameName,
    stage: Annotated[str, typer.Argument(metavar="bidding|play", help="The auction alone, or the whole hand.")],
    out: Out,
    model: Model = None,
    config: Config = None,
    changes: Changes = None,
    seed: TrainingSeed = None,
    resume: Resume = False,
    device: Device = "cpu",
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Train a network, and print its path."""
    from offjack.train import train

    game, settings = open_game(name, rule), _settings(config, changes, seed)
    given: dict[str, Any] = parse_pairs(rule or ())
    with _training():
        path = train(
            game,
            stage,
            out,
            settings,
            model=model,
            resume=resume,
            device=device,
            workers=workers,
            ray=ray,
            progress=True,
            **given,
        )
    print(path)


def _settings(config: Path | None, changes: list[str] | None, seed: int | None) -> dict[str, Any]:
    from offjack.train.settings import read_settings_file

    stored = read_settings_file(config) if config else {}
    return stored | parse_pairs(changes or ()) | ({} if seed is None else {"seed": seed})


def exploit(
    name: GameName,
    agent: Annotated[str, typer.Argument(help="The frozen agent to train against.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder; by default under runs/.")] = None,
    deals: Annotated[int, typer.Option(help="Fresh duplicate deals for the verdict.")] = 100_000,
    model: Model = None,
    config: Config = None,
    changes: Changes = None,
    seed: TrainingSeed = None,
    resume: Resume = False,
    device: Device = "cpu",
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Train a partnership against an agent, for a lower bound on its exploitability."""
    from offjack.train.exploit import exploit

    game, settings = open_game(name, rule), _settings(config, changes, seed)
    given: dict[str, Any] = parse_pairs(rule or ())
    out = out or Path("runs", f"exploit-{game.name}-{re.sub(r'[^a-zA-Z0-9]+', '-', agent)[-60:]}")
    with _training():
        result = exploit(
            game,
            agent,
            out,
            settings,
            deals=deals,
            model=model,
            resume=resume,
            device=device,
            workers=workers,
            ray=ray,
            **given,
        )
    print_json(result.to_dict()) if as_json else print_comparison(result)


def curves(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that train has written.")],
    figure: Annotated[str | None, typer.Option(help="A column of curves.csv; points per hand by default.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves: .png or .svg.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Compare runs, with intervals across their seeds."""
    from offjack.eval.plots import PLOT_SUFFIXES, curves_plot, save_figure
    from offjack.train.experiments import summarise

    check_output(plot, force, PLOT_SUFFIXES)
    summary = summarise(runs, figure)
    if as_json:
        print_json(summary)
    else:
        rows = [
            [g["name"], len(g["seeds"]), f"{g['deals'][-1]:,}", interval(g["mean"][-1], g["ci95"][-1])]
            for g in summary["groups"]
        ]
        print_table(["runs", "seeds", "deals", summary["figure"]], rows)
        print("At each group's last point, with the 95% interval across its seeds.")
    if plot:
        save_figure(curves_plot(summary), plot)


def export(
    name: GameName,
    agent: Annotated[str, typer.Argument(help="net, learned, a checkpoint, or package.module:make@CHECKPOINT.")],
    file: Annotated[Path, typer.Argument(metavar="FILE.onnx")],
    force: Force = False,
) -> None:
    """Write a network as ONNX, and print its path."""
    from offjack.agents import export_onnx

    check_output(file, force, (".onnx",))
    print(export_onnx(open_game(name), agent, file, overwrite=force))


@contextmanager
def _training() -> Iterator[None]:
    from offjack.train import DivergedError

    interrupts.hints.append("add --resume to carry on from the last save")
    try:
        yield
    except DivergedError as error:
        print(f"offjack: error: {printable(error)}", file=sys.stderr)
        raise typer.Exit(1) from None
