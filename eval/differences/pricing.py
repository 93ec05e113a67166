"""`diff`: give each board's value to the first difference between its two tables, and add them up by kind."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from offjack.agents.base import AFTER_AUCTION
from offjack.agents.rules.facts import columns
from offjack.envs.engine import Engine
from offjack.envs.game import Game, game_for
from offjack.envs.rng import Stream
from offjack.envs.rows import AUCTION, HIDDEN
from offjack.envs.transcript import contract_of
from offjack.eval.comparison import DEFAULT_DEALS, MAX_DEALS, make_match
from offjack.eval.differences.groups import Group, Seen, choose_groups
from offjack.eval.differences.kinds import KEY_SIZE, auction_keys, describe, play_keys
from offjack.eval.differences.result import Diff
from offjack.eval.differences.splits import Splits, calls_of, find_splits, shared_auction
from offjack.eval.differences.sums import Sums
from offjack.eval.differences.wording import SEAT_WORDS, wording_of
from offjack.eval.duplicate import OWN, Match
from offjack.eval.stats import Mean
from offjack.runtime.cluster import open_pool
from offjack.runtime.errors import whole_number
from offjack.runtime.pool import shards
from offjack.runtime.progress import progress_bar

CHOOSING_SHARE, MAX_CHOOSING_DEALS = 0.3, 100_000


def diff(
    game: str | Engine | Game,
    a: object,
    b: object,
    *,
    play: object = OWN,
    deals: int = DEFAULT_DEALS,
    seed: int = 0,
    partner_a: object = None,
    partner_b: object = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = False,
    **house_rules: object,
) -> Diff:
    """The match that `compare` plays with these arguments, split up by where A and B first differ on each board.

    The groups of hands are chosen on further deals, from the mining stream, so their prices are unbiased.
    """
    game, deals = game_for(diff, game, house_rules), whole_number("deals", deals, 1, MAX_DEALS)
    wording, match = wording_of(game), make_match(game, (a, partner_a), (b, partner_b), play, seed)
    pool, choosing = open_pool(workers, ray), min(int(CHOOSING_SHARE * deals) + 1, MAX_CHOOSING_DEALS)
    with progress_bar(f"{match.a.name} against {match.b.name}", choosing + deals, progress) as advance:
        seen, work = [], partial(_observe, replace(match, stream=Stream.MINING))
        for part in pool.map(work, shards(choosing, match.shard_size)):
            seen.append(part)
            advance(match.shard_size)
        groups, mean, rows, cells = choose_groups(wording, Seen.merged(seen)), Mean(), Sums(), Sums()
        price = partial(_price, match, groups)
        for more_mean, more_rows, more_cells in pool.map(price, shards(deals, match.shard_size)):
            mean += more_mean
            rows.add(more_rows)
            cells.add(more_cells)
            advance(more_mean.count)
    differences: list[dict[str, Any]] = [
        describe(wording, groups, key) | figures | {"examples": [_example(game, *case) for case in rows.examples[key]]}
        for key, figures in rows.figures(deals)
    ]
    differences.sort(key=lambda row: -abs(row["points_per_hand"]))
    heat = [
        {"seat": SEAT_WORDS[key[0] - 1], "holding": wording.say_kind(*key[1:4])} | figures
        for key, figures in sorted(cells.figures(deals), key=lambda cell: cell[0][1:4])
    ]
    about: dict[str, Any] = {
        "deals": deals,
        "choosing_deals": choosing,
        "points_per_hand": mean.value,
        "ci95": mean.ci95,
    }
    return Diff(**match.describe(), **about, differences=differences, by_seat_and_holding=heat)


def _observe(match: Match, deals: range) -> Seen:
    asked = shared_auction(match, deals, match.boards(deals, until=AFTER_AUCTION))
    return Seen.of(calls_of(match.game, wording_of(match.game), asked, every_suit_passed=True))


def _price(match: Match, groups: Sequence[Group], deals: range) -> tuple[Mean, Sums, Sums]:
    """The shard's result, and its sums by row and by cell of the heat map."""
    tables, wording = match.boards(deals), wording_of(match.game)
    values, splits = match.values(tables), find_splits(match, deals, tables)
    bidding = splits.rows["phase"] == AUCTION
    calls, keys = calls_of(match.game, wording, splits.where(bidding)), np.empty((len(bidding), KEY_SIZE), np.int8)
    keys[bidding] = auction_keys(wording, groups, calls)
    keys[~bidding] = play_keys(match.game, wording, splits.where(~bidding))
    cells = np.zeros((len(calls.a), KEY_SIZE), np.int8)
    cells[:, :4] = columns(wording.playbook, calls.facts, ("seat", *wording.kind))
    worths, cases = values[splits.places], splits._replace(places=splits.places + deals.start)
    return Mean.of(values), Sums.of(keys, worths, cases), Sums.of(cells, worths[bidding], cases.where(bidding))


def _example(game: Game, splits: Splits, place: int) -> dict[str, Any]:
    view = game.view(splits.rows, np.array([place]))
    names, row = game.engine.action_names(view[0]), view[0]
    facts = {"contract": row["phase"] != AUCTION and contract_of(game, row)} | game.engine.describe(row)
    return {
        "deal": int(splits.places[place]),
        "hand": " ".join(game.engine.hand_names(row, row["seat"])),
        "facts": ", ".join(f"{fact} {value}" for fact, value in facts.items() if value),
        "moves": ", ".join(names[action] for action in row["history"][: row["turn"]] if action != HIDDEN),
        "a": names[splits.a[place]],
        "b": names[splits.b[place]],
    }
