"""Commands that set agents against each other, and that list them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from offjack.app.shared import (
    Force,
    GameName,
    HouseRules,
    Json,
    Play,
    Ray,
    Seed,
    Workers,
    interval,
    open_game,
    print_json,
    print_table,
)
from offjack.runtime.errors import printable
from offjack.runtime.files import check_output

if TYPE_CHECKING:
    from offjack.eval import Comparison

AgentName = Annotated[str, typer.Argument(help="A name, a file, module:object, module:make@FILE, or search:...")]


def compare(
    name: GameName,
    a: AgentName,
    b: AgentName,
    play: Play = "basic",
    deals: Annotated[int | None, typer.Option(help="Duplicate deals to play; 20000 by default.")] = None,
    games: Annotated[int | None, typer.Option(help="Play this many duplicate whole games instead.")] = None,
    seed: Seed = 0,
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
    swings: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the ten boards with the biggest swings as records.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure A against B on duplicate deals."""
    from offjack.eval import compare

    game = open_game(name, rule)
    result = compare(
        game,
        a,
        b,
        play=play,
        deals=deals,
        games=games,
        seed=seed,
        workers=workers,
        ray=ray,
        swings=swings,
        progress=True,
    )
    print_json(result.to_dict()) if as_json else print_comparison(result)


def print_comparison(result: "Comparison") -> None:
    size = f"{result.games:,} duplicate games" if result.games else f"{result.deals:,} duplicate deals"
    print(printable(f"{result.game}: {result.a} against {result.b}; {size}, {result.play} play, seed {result.seed}"))
    if result.win_rate is not None:
        print(f"  games won        {interval(100 * result.win_rate, 100 * result.ci95, 1)[1:]} %  (95% interval)")
    if result.points_per_hand is not None:
        print(f"  points per hand  {interval(result.points_per_hand, result.ci95)}  (95% interval)")
    print(f"  boards           {', '.join(f'{count:,} {outcome}' for outcome, count in result.boards.items())}")
    if result.teams:
        names = {"a": result.a, "b": result.b}
        rows = [
            [f"  {names[side]}", *(f"{share:.1%}" for share in team.values())] for side, team in result.teams.items()
        ]
        print_table(["  share of hands", "bids", "makes", "is set", "alone"], rows)


def league(
    name: GameName,
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default, all that do not search.")
    ] = None,
    play: Play = "own",
    deals: Annotated[int, typer.Option(help="Duplicate deals for each pair.")] = 20_000,
    seed: Seed = 0,
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a heat map: .png or .svg.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Play a round robin on the same deals."""
    from offjack.agents.registry import quick_agents
    from offjack.eval.league import league
    from offjack.eval.plots import PLOT_SUFFIXES, league_map, save_figure
    from offjack.runtime.cluster import open_pool

    game = open_game(name, rule)
    check_output(plot, force, PLOT_SUFFIXES)
    pool = open_pool(workers, ray)
    result = league(game, entrants or quick_agents(game), play=play, deals=deals, seed=seed, pool=pool, progress=True)
    if as_json:
        print_json(result)
    else:
        how = f"{deals:,} deals, {result['play']} play, seed {seed}"
        print(printable(f"{game.name}: points per hand, row against column; {how}"))
        rows = [
            [agent, interval(result["ratings"][i], result["ratings_ci95"][i])]
            + ["" if i == j else interval(value, result["ci95"][i][j]) for j, value in enumerate(values)]
            for i, (agent, values) in enumerate(zip(result["agents"], result["points_per_hand"], strict=True))
        ]
        print_table(["", "rating", *result["agents"]], rows)
    if plot:
        save_figure(league_map(result), plot)


def gate(
    name: GameName,
    candidate: AgentName,
    incumbent: AgentName,
    no_worse: Annotated[bool, typer.Option("--no-worse", help="Ask only that the candidate is no worse.")] = False,
    fixed: Annotated[bool, typer.Option("--fixed", help="Play 1,000 deals instead of a sequential test.")] = False,
    margin: Annotated[float | None, typer.Option(help="The difference, in points per hand, worth detecting.")] = None,
    max_deals: Annotated[int, typer.Option(help="Give up, undecided, after this many.")] = 1_000_000,
    promote: Annotated[
        Path | None, typer.Option(metavar="FILE", help="If the candidate's file passes, copy it over this one.")
    ] = None,
    play: Play = "own",
    seed: Seed = 0,
    rule: HouseRules = None,
    workers: Workers = None,
    ray: Ray = None,
    as_json: Json = False,
) -> int:
    """Test whether a candidate beats the incumbent. Exits 1 if not."""
    from offjack.eval.gating import gate
    from offjack.runtime.cluster import open_pool

    game = open_game(name, rule)
    check_output(promote, overwrite=True)
    result = gate(
        game,
        candidate,
        incumbent,
        play=play,
        no_worse=no_worse,
        fixed=fixed,
        margin=margin,
        max_deals=max_deals,
        promote=promote,
        seed=seed,
        pool=open_pool(workers, ray),
        progress=True,
    )
    if as_json:
        print_json(result)
    else:
        print(
            printable(f"{result['verdict']}: is {result['candidate']} {result['question']} than {result['incumbent']}?")
        )
        print(f"  {interval(result['points_per_hand'], result['ci95'])} points per hand in {result['deals']:,} deals")
        if not fixed:
            print("  A test that stops early exaggerates: measure the size of the gain with compare.")
    return 0 if result["verdict"] == "pass" else 1


def agents(name: Annotated[str | None, typer.Argument(metavar="[GAME]")] = None) -> None:
    """List the agents that come with offjack."""
    from offjack.agents.registry import describe_agents
    from offjack.envs import GAMES

    for game in map(open_game, [name] if name else GAMES):
        print_table([game.name, ""], [[f"  {agent}", about] for agent, about in describe_agents(game).items()], 2)


def rules(name: GameName, agent: AgentName) -> None:
    """Print an agent's rule file, to read or to copy and edit."""
    from offjack.agents.registry import rule_text

    print("\n".join(map(printable, rule_text(open_game(name), agent).splitlines())))
