"""Today's agents beside the last release's.

    python benchmarks/progress.py GAME networks|search|speed [SCALE]

SCALE multiplies the numbers of deals.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from released import released, run_released
from timing import decisions

from offjack.agents import load
from offjack.agents.shipped import yardstick
from offjack.envs import Game, load_game
from offjack.eval import compare, strangers
from offjack.eval.stats import Mean

OTHER_RULES = {
    "euchre": [{"stick_the_dealer": False, "canadian_loner": True, "defend_alone": True}],
    "pitch": [{"stock": "one_draw"}],
}
DEALS = {"euchre": 400_000, "pitch": 200_000}  # for two networks; a search plays far fewer
TIMED = """
import sys, time, numpy as np
from offjack.agents import load
from offjack.envs import load_game
game = load_game(sys.argv[1]); bot = load(game, "best")
views = np.frombuffer(bytes.fromhex(open(sys.argv[2]).read()), game.engine.row).copy()
bot.act(views[:40]); start = time.process_time(); bot.act(views); print((time.process_time() - start) / len(views))
"""


def say(what: str, value: float, ci95: float, deals: int) -> None:
    print(f"| {what} | {deals:,} | {value:+.3f} ± {ci95:.3f} |", flush=True)


def match(game: Game, ours: str, deals: int, seed: int = 0) -> None:
    result = compare(game, ours, released(game, ours), play="own", deals=deals, seed=seed)
    say(
        f"`{ours}` against the released `{ours}` {game.changed_rules or ''}", result.points_per_hand, result.ci95, deals
    )


def gain(game: Game, what: str, ours: str, rival: object, deals: int, **options: object) -> None:
    """How much more today's agent wins than the released one, on the same deals."""
    new, old = (compare(game, a, rival, deals=deals, per_deal=True, **options) for a in (ours, released(game, ours)))
    gap = Mean.of(new.per_deal["value"] - old.per_deal["value"])
    say(f"`{ours}` over the released `{ours}`, {what}", gap.value, gap.ci95, deals)


def networks(game: Game, deals: int) -> None:
    match(game, "net", deals)
    for rules in OTHER_RULES[game.name]:
        match(load_game(game, **rules), "net", deals // 4)
    book = yardstick(game)
    gain(game, f"against `{book.name}`", "net", book, deals // 4, play="own")
    gain(game, f"with `{book.name}` for partner", "net", book, deals // 4, play="own", partner_a=book)
    found = strangers(game, "net", released(game, "net"), deals=deals)
    say("`net` over the released `net`, among strangers", found["points_per_hand"], found["ci95"], deals)
    gain(game, "against `expert`", "net", "expert", deals // 20, play="own")
    gain(game, f"against `{book.name}`, with `basic` play", "learned", book, deals, play="basic")


def search(game: Game, deals: int) -> None:
    match(game, "best", deals // 32, seed=1)  # those of seed 0 had a say in its settings


def speed(game: Game, deals: int) -> None:
    """Each `best` in a process of its own, by turns, on the same decisions."""
    views, _ = decisions(load(game, "net"), range(deals // 4000))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "views")).write_text(views.tobytes().hex())
        arguments = "-c", TIMED, game.name, str(path)
        rounds = [(subprocess.check_output([sys.executable, *arguments]), run_released(*arguments)) for _ in range(3)]
    ours, theirs = (min(map(float, times)) for times in zip(*rounds, strict=True))
    print(f"`best` takes {1e3 * ours:.2f} ms a decision: {ours / theirs:.2f} of the released `best`'s time")


if __name__ == "__main__":
    game, scale = load_game(sys.argv[1]), float((sys.argv[3:] or [1])[0])
    {"networks": networks, "search": search, "speed": speed}[sys.argv[2]](game, round(DEALS[game.name] * scale))
