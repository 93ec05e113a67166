"""Playing hands out for their results alone. Once no choice can change a result, nobody is asked any more."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from offjack.agents.base import Agent, ask_each
from offjack.agents.playbook import Playbook, playbook_of
from offjack.envs.engine import Engine
from offjack.envs.game import Game
from offjack.envs.kernels import record
from offjack.envs.rows import DONE, SEATS, Array, Rows
from offjack.envs.vetting import NO_VIEW
from offjack.runtime.native.bits import count, lowest
from offjack.runtime.native.jit import kernel


def play_for_results(rows: Rows, agents: Sequence[Agent], seating: Array) -> None:
    """As `take_turns` to the end, with the same points. The last few moves may not be the agents' own."""
    game, seating = agents[0].game, np.broadcast_to(seating, (len(rows), SEATS))
    waiting = skip_settled(game, rows, np.arange(len(rows)))
    while len(waiting):
        ask_each(rows, waiting, agents, None if len(agents) == 1 else seating[waiting, rows["seat"][waiting]])
        waiting = skip_settled(game, rows, waiting)


def skip_settled(game: Game, rows: Rows, which: Array) -> Array:
    """`Game.skip_forced`, which also plays settled hands to their end."""
    playbook = playbook_of(game)
    if playbook is None:
        return game.skip_forced(rows, which)
    return _compile(game.engine, playbook)(rows, game.places(rows, which, NO_VIEW))


@cache
def _compile(engine: Engine, playbook: Playbook) -> Callable[[Rows, Array], Array]:
    legal, step, bounds = engine.legal, engine.step, playbook.bounds

    def skip(rows: Rows, which: Array) -> Array:
        waiting, found = np.empty_like(which), 0
        for place in which:
            row, settled = rows[place], False
            while row.phase != DONE:
                actions = legal(row)
                if count(actions) > 1 and not settled:
                    least, most = bounds(row)
                    settled = least == most
                if (count(actions) > 1 and not settled) or not actions or row.turn == len(row.history):
                    waiting[found] = place
                    found += 1
                    break
                record(row, lowest(actions))
                step(row, lowest(actions))
        return waiting[:found]

    return kernel(skip)
