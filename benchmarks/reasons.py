"""How many mistakes get a reason about the cards: `python benchmarks/reasons.py [--show] [RECORD ...]`.

With no files, the mistakes are those of `basic` in each game. `--show` prints each one, to be read as a player would.
"""

import argparse
from pathlib import Path

from scipy.stats import binomtest

from offjack.agents import load
from offjack.envs import GAMES, load_game
from offjack.eval.coach import review
from offjack.eval.records import Record, read_record
from offjack.eval.records.replay import note_down

MISTAKES, BATCH = 100, 10


def mistakes_in(record: Record, show: bool) -> list[bool]:
    """Whether each has a cause."""
    result = review(record)
    for mistake in result.mistakes if show else ():
        deal = result.deals[mistake.deal - 1]
        before = " ".join(f"{other.seat}:{other.move}" for other in deal.decisions[: mistake.turn])
        print(f"up-card {deal.up_card}, {before} | {mistake.seat} holds {' '.join(mistake.holding)}: {mistake.move}")
        print(f"    {mistake.reason}")
    return [bool(mistake.cause) for mistake in result.mistakes]


def report(source: str, deals: int, causes: list[bool]) -> None:
    low, high = binomtest(sum(causes), len(causes)).proportion_ci()
    share = f"{sum(causes) / len(causes):.0%} ({low:.0%} to {high:.0%})"
    print(f"{source}: {sum(causes)} of {len(causes)} mistakes in {deals} deals, {share}", flush=True)


def of_basic(name: str, show: bool) -> None:
    game, causes, deals = load_game(name), [], 0
    while len(causes) < MISTAKES:
        rows = game.deal(range(deals, deals + BATCH), stream="monitoring")
        load(game, "basic").play(rows)
        hands = tuple(note_down(game, rows[place : place + 1], range(4)) for place in range(BATCH))
        causes += mistakes_in(Record(name, hands, to_target=False), show)
        deals += BATCH
    report(f"basic at {name}", deals, causes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="*", type=Path)
    parser.add_argument("--game", choices=GAMES, help="only this one of basic's games")
    parser.add_argument("--show", action="store_true")
    wish = parser.parse_args()
    if records := list(map(read_record, wish.records)):
        causes = [cause for record in records for cause in mistakes_in(record, wish.show)]
        report("the records", sum(len(record.deals) for record in records), causes)
    else:
        for name in [wish.game] if wish.game else GAMES:
            of_basic(name, wish.show)


if __name__ == "__main__":
    main()
