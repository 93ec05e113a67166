"""`compare`: two agents on duplicate deals, or duplicate games."""

import os
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from offjack.agents.registry import load
from offjack.envs.engine import Engine
from offjack.envs.game import Game, game_for
from offjack.envs.rng import MAX_SEED, Stream
from offjack.envs.rows import NOBODY
from offjack.eval.duplicate import Match
from offjack.eval.stats import Mean, rounded
from offjack.eval.swings import Swing, biggest, swings_of
from offjack.runtime.cluster import open_pool
from offjack.runtime.errors import InputError, whole_number
from offjack.runtime.options import Value
from offjack.runtime.pool import Pool, shards
from offjack.runtime.progress import progress_bar

FORMAT = 1
OWN = "own"
DEFAULT_DEALS = 20_000
MAX_DEALS = 10**12
CONDUCT = ("bids", "makes", "set", "alone")


@dataclass(frozen=True)
class Comparison:
    """How A did against B. A match of deals fills `points_per_hand`; a match of games, `win_rate`."""

    game: str
    house_rules: dict[str, Value]
    a: str
    b: str
    play: str
    seed: int
    ci95: float
    """Half the width of the 95% interval, with the pair of tables as the unit."""
    boards: dict[str, int]
    """How many pairs of tables A `won`, `tied` and `lost`."""
    deals: int | None = None
    points_per_hand: float | None = None
    teams: dict[str, dict[str, float]] | None = None
    """For `a` and `b`, the share of all hands in which the team `bids` (wins the contract), `makes` it,
    is `set`, and goes `alone`."""
    games: int | None = None
    win_rate: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `offjack compare --json` prints."""
        fields = {key: value for key, value in vars(self).items() if value is not None}
        return {"format": FORMAT} | {k: rounded(v) if isinstance(v, float) else v for k, v in fields.items()}


def compare(
    game: str | Engine | Game,
    a: object,
    b: object,
    *,
    play: object = "basic",
    deals: int | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
    swings: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **house_rules: object,
) -> Comparison:
    """Play A against B on `deals` duplicate deals (20,000 by default), or on `games` duplicate games.

    An agent is anything that `load` takes. `play` makes every decision after the auction at all four
    seats; `"own"` leaves those to A and B. The result depends on neither `workers` nor `ray`.
    `swings` is a folder for records of the ten boards that were won or lost by the most.
    """
    if deals is not None and games is not None:
        raise InputError("a match is of deals or of games: give one of the two")
    if swings is not None and games is not None:
        raise InputError("swings are single boards: give deals instead of games, or leave swings out")
    size = DEFAULT_DEALS if deals is None and games is None else deals if games is None else games
    size = whole_number("deals" if games is None else "games", size, 1, MAX_DEALS)
    match = make_match(game_for(compare, game, house_rules), a, b, play, seed)
    pool = open_pool(workers, ray)
    return run_match(match, size, pool, whole_games=games is not None, swings=swings, progress=progress)


def make_match(game: Game, a: object, b: object, play: object, seed: int, stream: Stream = Stream.MATCH) -> Match:
    seed = whole_number("seed", seed, 0, MAX_SEED)
    own = isinstance(play, str) and play.strip().lower() == OWN
    return Match(game, load(game, a), load(game, b), None if own else load(game, play), seed, stream)


def run_match(
    match: Match,
    size: int,
    pool: Pool,
    *,
    whole_games: bool = False,
    swings: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Comparison:
    paths = []
    if swings is not None:
        from offjack.eval.swing_records import prepare_folder, save_swings  # slow to import

        paths = prepare_folder(swings, match.game.name)
    mean, counts, top = Mean(), Counter[str](), list[Swing]()
    work = partial(_tally_games, match) if whole_games else partial(_tally_deals, match, bool(paths))
    shard_size = max(match.shard_size // 4, 1) if whole_games else match.shard_size
    with progress_bar(f"{match.a.name} against {match.b.name}", size, progress) as advance:
        for shard_mean, shard_counts, shard_swings in pool.map(work, shards(size, shard_size)):
            mean += shard_mean
            counts.update(shard_counts)
            top = biggest(top + shard_swings)
            advance(shard_mean.count)
    if paths:
        save_swings(match, top, paths)
    if whole_games:
        figures: dict[str, Any] = {"games": size, "win_rate": mean.value}
    else:
        teams = {side: {key: round(counts[side + key] / (2 * size), 6) for key in CONDUCT} for side in "ab"}
        figures = {"deals": size, "points_per_hand": mean.value, "teams": teams}
    return Comparison(
        game=match.game.name,
        house_rules=match.game.rules,
        a=match.a.name,
        b=match.b.name,
        play=match.play.name if match.play else OWN,
        seed=match.seed,
        ci95=mean.ci95,
        boards={key: counts[key] for key in ("won", "tied", "lost")},
        **figures,
    )


def _tally_deals(match: Match, keep_swings: bool, deals: range) -> tuple[Mean, Counter[str], list[Swing]]:
    tables = match.boards(deals)
    values = match.values(tables)
    counts = _outcomes(values)
    for table, rows in enumerate(tables):
        for side, team in (("a", table), ("b", 1 - table)):
            bids = (rows["maker"] != NOBODY) & (rows["maker"] & 1 == team)
            makes = bids & (rows["points"][:, team] > 0)
            for key, happened in zip(CONDUCT, (bids, makes, bids & ~makes, bids & (rows["alone"] > 0)), strict=True):
                counts[side + key] += int(np.count_nonzero(happened))
    return Mean.of(values), counts, swings_of(deals, values, tables) if keep_swings else []


def _tally_games(match: Match, numbers: range) -> tuple[Mean, Counter[str], list[Swing]]:
    shares = match.games(numbers)
    return Mean.of(shares), _outcomes(shares - 0.5), []


def _outcomes(margins: np.ndarray) -> Counter[str]:
    return Counter(won=int((margins > 0).sum()), tied=int((margins == 0).sum()), lost=int((margins < 0).sum()))
