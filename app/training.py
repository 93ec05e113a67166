"""Commands that train networks."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from offjack.app import interrupts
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
from offjack.runtime.errors import InputError, printable, quote
from offjack.runtime.files import check_output
from offjack.runtime.options import parse_pairs

MAX_SEEDS = 100

Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder: the network, its state and its curves.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting; may be repeated.")]
Model = Annotated[
    str | None,
    typer.Option(metavar="MODULE:MAKE", help="Your own network: make(observation_size, actions) -> nn.Module."),
]
Resume = Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")]
Device = Annotated[str, typer.Option(help="Where torch trains, and your own network plays: cpu, cuda, mps.")]
TrainingSeed = Annotated[int | None, typer.Option("--seed", help="Short for --set seed=S.")]


def train(
    name: GameName,
    stage: Annotated[str, typer.Argument(metavar="bidding|play", help="The auction alone, or the whole hand.")],
    out: Out,
    model: Model = None,
    config: Config = None,
    changes: Changes = None,
    seed: TrainingSeed = None,
    seeds: Annotated[str | None, typer.Option(metavar="0,1,2", help="A run for each seed, in DIR/seed-S.")] = None,
    resume: Resume = False,
    device: Device = "cpu",
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
) -> None:
    """Train a network, and print its path."""
    from offjack.train.stages import train, train_seeds

    game, settings, rules = open_game(name, rule), _settings(config, changes, seed), parse_pairs(rule or ())
    options: dict[str, Any] = {"model": model, "resume": resume, "device": device, "workers": workers, "ray": ray}
    with _training():
        if seeds is None:
            options.update(rules)
            print(train(game, stage, out, settings, progress=True, **options))
        elif seed is not None or "seed" in parse_pairs(changes or ()):
            raise InputError("--seeds sets each run's seed: leave the other seed out")
        else:
            for path in train_seeds(game, stage, out, _seeds(seeds), settings, house_rules=rules, **options):
                print(path, flush=True)


def _seeds(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    seeds = {int(word) for word in words if word.isdecimal() and len(word) < 20}
    if not 0 < len(words) == len(seeds) <= MAX_SEEDS:
        raise InputError(f"--seeds cannot be {quote(text)}: give up to {MAX_SEEDS} different whole numbers, as 0,1,2")
    return sorted(seeds)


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
    out = out or Path("runs", f"exploit-{game.name}-{re.sub(r'[^a-zA-Z0-9]+', '-', agent)[-60:]}")
    options: dict[str, Any] = {"resume": resume, "device": device, "workers": workers, "ray": ray}
    with _training():
        result = exploit(game, agent, out, settings, deals, model, house_rules=parse_pairs(rule or ()), **options)
    if as_json:
        print_json(result.to_dict())
        return
    start, end, gain = result
    print(printable(f"{end.game}: an exploiter against {end.b}; {end.deals:,} duplicate deals, with 95% intervals"))
    rows = [
        [f"  at the start ({start.a})", interval(start.points_per_hand or 0, start.ci95)],
        ["  at the end", interval(end.points_per_hand or 0, end.ci95)],
        ["  gain", interval(gain.value, gain.ci95)],
    ]
    print_table(["", "points per hand"], rows)


def curves(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that were given to train as --out.")],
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

    check_output(file, force, (".onnx",), inputs=[agent])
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
