"""What has happened in a hand, by name."""

from typing import NamedTuple

from offjack.envs.game import Game
from offjack.envs.rows import HIDDEN, Rows


class Move(NamedTuple):
    seat: int
    name: str | None
    """None for a card that was put down unseen."""
    phase: int


def transcript(game: Game, view: Rows) -> list[Move]:
    """The moves behind one view, as its viewer saw them. An action's name depends on where it was taken."""
    world, moves = game.imagine(view, 1)[0], []
    for turn in range(view["turn"][0]):
        row = world[0]
        action = row["history"][turn]
        unseen = view["history"][0, turn] == HIDDEN and action < game.engine.card_actions
        moves.append(
            Move(int(row["seat"]), None if unseen else game.engine.action_names(row)[action], int(row["phase"]))
        )
        game.replay(world, turn + 1)
    return moves
