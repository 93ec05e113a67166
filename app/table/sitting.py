"""One whole game between a person, in seat 0, and three bots. All that it tells comes from that seat's view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from offjack.app.table.scenes import own_draw, scene
from offjack.app.table.store import Json, Saved, StoreError
from offjack.app.table.wording import bot_name, rules_in_force, warnings_for
from offjack.envs.game import GAMES, Game, load_game
from offjack.envs.rng import Stream
from offjack.envs.rows import DONE, NOBODY, SEATS, Rows, copied, join
from offjack.envs.transcript import contract_of, transcript
from offjack.eval.coach.words import say_move
from offjack.eval.records import Record
from offjack.eval.records.replay import note_down
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.errors import InputError, quote

YOU = 0
PLAYERS = ("You", "West", "North", "East")
MAX_DEALS = min(scorebook_of(game).max_deals for game in GAMES)  # so that any game at the table fits in a record


class OutOfTurnError(InputError):
    """A request that was meant for another moment of the game."""

    def __init__(self, message: str = "the game has moved on since then: reload the page") -> None:
        super().__init__(message)


class Sitting:
    """A saved game, played up to where it stands.

    Its clock counts the changes. A request for one names the clock that it saw, so that none is made twice.
    """

    def __init__(self, saved: Saved) -> None:
        self.saved, self.game = saved, Game(load_game(saved.game).engine, saved.rules)
        self.bots = {1: saved.opponents, 2: saved.partner, 3: saved.opponents}
        self.starts: list[Rows] = []
        """Each hand as it was dealt."""
        self.hands: list[Rows] = []
        for actions in saved.actions:
            self._deal()
            self.hands[-1] = self.position(len(self.hands), actions)

    @property
    def rows(self) -> Rows:
        return self.hands[-1]

    @property
    def hands_played(self) -> int:
        return len(self.hands) - int(self.rows["phase"][0] != DONE)

    @property
    def score(self) -> list[int]:
        return (self.rows["score"][0] + self.rows["points"][0]).tolist()

    @property
    def winner(self) -> int | None:
        winner = int(self.game.winners(self.rows)[0])
        return None if winner == NOBODY else winner

    @property
    def over(self) -> bool:
        return self.winner is not None or self.hands_played >= MAX_DEALS

    def position(self, hand: int, actions: Sequence[int]) -> Rows:
        """Hand number `hand`, from 1, after these actions."""
        rows = copied(self.starts[hand - 1])
        rows["history"][0, : len(actions)] = actions
        self.game.replay(rows, len(actions))
        if rows["turn"][0] != len(actions):
            raise StoreError(f"hand {hand} of this saved game is damaged: delete the game")
        return rows

    def state(self) -> Json:
        return shown(self.game, self.rows) | {
            "key": self.saved.key,
            "clock": self.saved.clock,
            "bots": ["", *self.bots.values()],
            "bot_names": ["", *map(bot_name, self.bots.values())],
            "hands_played": self.hands_played,
            "over": self.over,
            "winner": self.winner,
            "sheet": [self._line(rows) for rows in self.hands[: self.hands_played]],
        }

    def move(self, name: str) -> None:
        legal = self.your_turn()
        if name not in legal:
            raise InputError(f"{quote(name)} is not allowed here: choose from {', '.join(legal)}")
        self.step(legal[name])

    def step(self, action: int) -> None:
        self.game.step(self.rows, [action])
        *earlier, last = self.saved.actions
        self.saved = replace(self.saved, clock=self.saved.clock + 1, actions=[*earlier, [*last, action]])

    def next_hand(self) -> None:
        self._deal()
        self.saved = replace(self.saved, clock=self.saved.clock + 1, actions=[*self.saved.actions, []])

    def your_turn(self) -> dict[str, int]:
        if not (legal := legal_moves(self.game, self.rows)):
            raise OutOfTurnError("it is not your turn: wait for it")
        return legal

    def record(self, hand: int | None = None) -> Record:
        """The finished hands, or one of them."""
        if not 1 <= (hand or 1) <= self.hands_played:
            raise OutOfTurnError(f"hand {hand} is not finished" if hand else "no hand is finished yet: play one first")
        hands = join(self.hands[: self.hands_played] if hand is None else self.hands[hand - 1 : hand])
        (ours, theirs), final = hands["score"][0].tolist(), (hands["score"][-1] + hands["points"][-1]).tolist()
        return Record(
            game=self.game.name,
            deals=tuple(note_down(self.game, hands[place : place + 1], [YOU]) for place in range(len(hands))),
            house_rules=self.game.rules,
            players=(PLAYERS[YOU], *(f"{PLAYERS[seat]} ({bot})" for seat, bot in self.bots.items())),
            initial_score=(ours, theirs),
            final_score=(final[0], final[1]),
            title=f"Hand {hand}" if hand else f"{self.game.name.title()} at the offjack table",
        )

    def _deal(self) -> None:
        game, seed = self.game, self.saved.seed
        if self.hands:
            self.starts.append(game.next_hands(self.rows, [0], len(self.hands), seed=seed, stream=Stream.MATCH))
        else:
            self.starts.append(game.start_games([0], seed=seed, stream=Stream.MATCH))
        self.hands.append(copied(self.starts[-1]))

    def _line(self, rows: Rows) -> Json:
        """Of the score sheet."""
        row = rows[0]
        maker = None if row["maker"] == NOBODY else int(row["maker"])
        return {
            "maker": maker,
            "contract": contract_of(self.game, row),
            "score": (row["score"] + row["points"]).tolist(),
        }


def legal_moves(game: Game, rows: Rows, seat: int = YOU) -> dict[str, int]:
    """A seat's actions by name, or none if it is not its turn."""
    view = game.view(rows, seat=seat)
    if view["seat"][0] != seat:
        return {}
    names = game.engine.action_names(view[0])
    return {names[action]: int(action) for action in np.flatnonzero(game.legal(view))}


def shown(game: Game, rows: Rows) -> Json:
    """One position, as the page shows it to the player."""
    view, legal = game.view(rows, seat=YOU), list(legal_moves(game, rows))
    hands = [game.engine.hand_names(view[0], YOU), *[[]] * (SEATS - 1)]
    return {
        "players": PLAYERS,
        "scene": scene(game, view, transcript(game, view), hands, PLAYERS) | own_draw(game, view[0]),
        "legal": legal,
        "words": {move: say_move(game.name, move, view["turn"][0], view["phase"][0]) for move in legal},
        "warning": warnings_for(game, view[0], legal),
        "rules": rules_in_force(game),
    }
