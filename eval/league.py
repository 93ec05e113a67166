"""A round robin of any agents on the same duplicate deals."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from offjack.agents.registry import load
from offjack.envs.game import Game
from offjack.eval.comparison import MAX_DEALS, OWN, make_match
from offjack.eval.duplicate import Match
from offjack.eval.stats import Mean, rounded
from offjack.runtime.errors import InputError, whole_number
from offjack.runtime.pool import Pool, shards
from offjack.runtime.progress import progress_bar

FORMAT = 1
MAX_AGENTS = 32


def league(
    game: Game, entrants: Sequence[object], *, play: object, deals: int, seed: int, pool: Pool, progress: bool = False
) -> dict[str, Any]:
    """The cross-table and ratings, best first.

    A rating is an agent's mean result against the whole field, itself included. Differences of such ratings
    are the least-squares fit to the table, in points per hand.
    """
    size = whole_number("the number of agents", len(entrants), 2, MAX_AGENTS)
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    agents = [load(game, entrant) for entrant in entrants]
    names = [agent.name for agent in agents]
    if len(set(names)) < size:
        raise InputError(f"{max(names, key=names.count)} is entered twice: list each agent once")
    matches = {(i, j): make_match(game, agents[i], agents[j], play, seed) for i, j in combinations(range(size), 2)}
    means = np.full((size, size + 1), Mean())  # the last column is the rating
    shard_size = min(match.shard_size for match in matches.values())
    with progress_bar("league", deals, progress) as advance:
        for part in pool.map(partial(_round, matches, size), shards(deals, shard_size)):
            means += part
            advance(part[0, 0].count)
    order = sorted(range(size), key=lambda i: -means[i, size].value)
    player = matches[0, 1].play
    return {
        "format": FORMAT,
        "game": game.name,
        "house_rules": game.rules,
        "play": player.name if player else OWN,
        "seed": seed,
        "deals": deals,
        "agents": [names[i] for i in order],
        "ratings": [rounded(means[i, size].value) for i in order],
        "ratings_ci95": [rounded(means[i, size].ci95) for i in order],
        "points_per_hand": [[rounded(means[i, j].value) for j in order] for i in order],
        "ci95": [[rounded(means[i, j].ci95) for j in order] for i in order],
    }


def _round(matches: dict[tuple[int, int], Match], size: int, deals: range) -> np.ndarray:
    values = np.zeros((size, size, len(deals)))
    for (i, j), match in matches.items():
        values[i, j] = match.values(match.boards(deals))
        values[j, i] = -values[i, j]
    return np.array([[*map(Mean.of, row), Mean.of(row.mean(axis=0))] for row in values])
