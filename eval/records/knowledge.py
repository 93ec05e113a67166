"""What a player knew at each of their moves, as far as a record tells. No guessed card is ever in such a view."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from offjack.envs.game import Game
from offjack.envs.rows import PLAY, Rows
from offjack.eval.records.replay import Replay, completions

MAX_COMPLETIONS = 9


@dataclass(frozen=True)
class Knowledge:
    game: Game
    played: Replay
    players: Sequence[str]

    @cached_property
    def _completions(self) -> list[Replay]:
        return completions(self.game, self.played, self.players)

    def views(self, turn: int) -> list[Rows]:
        """The mover's view; or, if they knew one card more than the record does, each that is possible; or none."""
        move = self.played.moves[turn]
        for cases in self._candidates(move.phase):
            one_hand = len({int(case.positions["hands"][turn, move.seat]) for case in cases}) == 1
            if one_hand and move.name and all(move.seat in case.known(turn).seats for case in cases):
                return [self.game.view(case.positions[turn : turn + 1]) for case in cases]
        return []

    def _candidates(self, phase: int) -> Iterator[list[Replay]]:
        yield [self.played]
        if phase == PLAY and len(self._completions) <= MAX_COMPLETIONS:
            yield self._completions

    def why_unknown(self, turn: int) -> str:
        seat = self.played.moves[turn].seat
        all_but_one = len(self.played.holding(self.game, 0, seat)) + 1 >= self.game.engine.hand_size(self.game.rules)
        unknown = [move.place for move in self.played.guess.moves if move.guessed and move.seat == seat]
        return f"{unknown[0] if unknown and all_but_one else 'the hand'} is unknown"
