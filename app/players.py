"""Commands for card players: advice, the review of a game, and a table in the browser."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from offjack.app.shared import (
    Force,
    GameName,
    HouseRules,
    Json,
    Workers,
    announce_compilation,
    interval,
    open_game,
    print_json,
    print_table,
)
from offjack.runtime.errors import InputError, needs_extra, printable
from offjack.runtime.files import check_output, write_atomically

if TYPE_CHECKING:
    from offjack.eval.coach import Advice, Review

Judge = Annotated[str, typer.Option(metavar="AGENT", help="The search that judges, or the agent for its rollouts.")]
Samples = Annotated[int | None, typer.Option(help="Deals of the unseen cards to try; more gives smaller margins.")]
SampleSeed = Annotated[int, typer.Option(help="Keys the sampled deals.")]


def advise(
    game: GameName,
    hand: Annotated[
        str, typer.Option(metavar="CARDS", help="Your cards: 'Jc 10h as'. In Pitch once trump is named, your trumps.")
    ],
    seat: Annotated[str, typer.Option(metavar="1|2|3|dealer", help="Your seat, counted from the dealer's left.")],
    up: Annotated[str | None, typer.Option("--up", "--up-card", metavar="CARD", help="Euchre: the up-card.")] = None,
    bids: Annotated[
        str, typer.Option(metavar="CALLS", help="From seat 1: 'pass order alone', or '4 pass 5 pass hearts'.")
    ] = "",
    played: Annotated[
        str, typer.Option(metavar="CARDS", help="Every card so far, in order. In Pitch, - for a turn with no trump.")
    ] = "",
    discard: Annotated[
        str, typer.Option("--discard", "--buried", metavar="CARDS", help="Your discard in Euchre; all buried in Pitch.")
    ] = "",
    kept: Annotated[
        str | None, typer.Option(metavar="COUNTS", help="Pitch: each seat's trumps before the draw, from seat 1.")
    ] = None,
    score: Annotated[str | None, typer.Option(metavar="OURS-THEIRS", help="Play for the game at this score.")] = None,
    rule: HouseRules = None,
    bot: Judge = "best",
    samples: Samples = None,
    seed: SampleSeed = 0,
    as_json: Json = False,
) -> None:
    """Value each of your options, from what you know."""
    from offjack.eval.coach.advice import SAMPLES, advise

    advice = advise(
        open_game(game, rule),
        hand,
        seat,
        up_card=up,
        bids=bids,
        played=played,
        put_down=discard,
        kept=kept,
        score=score,
        bot=bot,
        samples=SAMPLES if samples is None else samples,
        seed=seed,
    )
    print_json(advice.to_dict()) if as_json else _print_advice(advice)


def _print_advice(advice: "Advice") -> None:
    print(f"{advice.game}: you are {advice.seat}, holding {' '.join(advice.holding)}")
    for line in advice.so_far:
        print(f"  {line}")
    rows = [
        [
            f"  {' = '.join(option.moves)}",
            interval(option.value, option.margin, 2),
            interval(-option.loss + 0.0, option.loss_margin, 2) if place else "best",
        ]
        for place, option in enumerate(advice.options)
    ]
    print()
    print_table(["  option", "points", "against the best"], rows)
    print()
    for name, move in advice.rules.items():
        print(f"  {'our card' if name == 'card' else f'the published rule, {name}'}: {move}")
    equal = " Cards joined by = are equal." if any(len(option.moves) > 1 for option in advice.options) else ""
    print(printable(f"  By {advice.bot} on {advice.samples:,} deals, with 95% margins.{equal}"))


def review(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A Euchre game (.egn) or match (.emn), or a Pitch record.")
    ],
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the review as a page.")] = None,
    force: Force = False,
    bot: Judge = "best",
    samples: Samples = None,
    seed: SampleSeed = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Grade every decision of a recorded game."""
    from offjack.eval.coach.grading import SAMPLES, review
    from offjack.eval.coach.report import review_page
    from offjack.eval.coach.verdicts import MatchReview
    from offjack.eval.records.files import read_file
    from offjack.eval.records.matches import MatchRecord

    announce_compilation()
    check_output(html, force)
    found = read_file(file)
    if html and html.exists() and html.samefile(file):
        raise InputError(f"{html} is the record itself: choose another name for the page")
    samples = SAMPLES if samples is None else samples
    games = [
        review(record, bot=bot, samples=samples, seed=seed, workers=workers, progress=True)
        for record in (found.games if isinstance(found, MatchRecord) else [found])
    ]
    result = MatchReview(found.title, games) if isinstance(found, MatchRecord) else games[0]
    if html:
        write_atomically(html, review_page(result))
    if as_json:
        print_json(result.to_dict())
        return
    for place, game in enumerate(games):
        print("\n" * bool(place), end="")
        _print_review(game)
    if isinstance(result, MatchReview):
        _print_totals(f"Points lost to mistakes in all {len(games)} games", result.totals)


def _print_review(result: "Review") -> None:
    players, (ours, theirs) = result.players, result.final_score
    print(printable(f"{result.title or result.game}: {len(result.deals)} deal{'s' * (len(result.deals) != 1)}"))
    print(printable(f"  final score: {players[0]} and {players[2]} {ours}, {players[1]} and {players[3]} {theirs}"))
    for remark in result.remarks:
        print(f"  {remark}")
    print("\nMistakes, the costliest first" if result.mistakes else "\nNo mistake stands out from the noise.")
    rows = [
        [
            f"  deal {mistake.deal}, {mistake.place}",
            players[mistake.seat],
            " ".join(mistake.holding),
            mistake.move,
            " or ".join(mistake.better),
            interval(mistake.loss, mistake.margin, 2)[1:],
        ]
        for mistake in result.mistakes
    ]
    if rows:
        print_table(["  when", "player", "holding", "chose", "better", "points lost"], rows, 5)
    _print_totals("Points lost to mistakes", result.totals)
    if result.gaps:
        print("\nNo verdict", *(f"  {printable(gap)}" for gap in result.gaps), sep="\n")
    print(f"\nJudged by {printable(result.bot)} on up to {result.samples:,} deals a decision, with 95% margins.")


def _print_totals(title: str, totals: list[dict[str, Any]]) -> None:
    print(f"\n{title}")
    rows = [
        [f"  {t['player']}", f"{t['bidding']:.2f}", f"{t['play']:.2f}", t["mistakes"], t["judged"], t["unknown"]]
        for t in totals
    ]
    print_table(["  player", "bidding", "play", "mistakes", "judged", "no verdict"], rows)


def table(
    port: Annotated[int, typer.Option(min=0, max=65535, help="On this machine only; 0 takes any free one.")] = 8765,
    bot: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help="Offer this agent as well; may be repeated.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Deal the same games again; by default they are new.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Play with the bots in your browser."""

    with needs_extra("web", "offjack table"):
        from offjack.app.table.server import make_app, serve

    announce_compilation()
    serve(make_app(own_bots=bot or (), seed=seed), port, browser)
