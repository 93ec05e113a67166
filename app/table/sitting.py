"""One whole game between a person, in seat 0, and three bots. All that it tells comes from that seat's view."""

import threading
from dataclasses import replace

import numpy as np

from offjack.agents.base import Agent
from offjack.app.table.scenes import Json, scene, walk_through
from offjack.envs.game import GAMES
from offjack.envs.rng import Stream
from offjack.envs.rows import DONE, NOBODY, SEATS
from offjack.envs.transcript import transcript
from offjack.eval.coach import advice, grading, review
from offjack.eval.coach.judge import make_judge
from offjack.eval.records import Deal, Record
from offjack.eval.records.replay import note_down
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.errors import InputError, quote
from offjack.runtime.pool import one_torch_thread

YOU = 0
PLAYERS = ("You", "West", "North", "East")
MAX_DEALS = min(scorebook_of(game).max_deals for game in GAMES)  # so that any game at the table fits in a record


class OutOfTurnError(InputError):
    """A request that was meant for another moment of the game."""


class Sitting:
    """`clock` counts the changes. A request for one names the clock that it saw, so that none is made twice."""

    def __init__(self, partner: Agent, opponents: Agent, judge: str, seed: int) -> None:
        self.game, self.judge, self.seed = partner.game, judge, seed
        self.bots = {1: opponents, 2: partner, 3: opponents}
        self.rows = self.game.start_games([0], seed=seed, stream=Stream.MATCH)
        self.finished: list[tuple[tuple[int, int], Deal]] = []  # each hand, with the score before it
        self.clock = 0
        self.lock = threading.Lock()
        for bot in (partner, opponents):  # a bot's first answer loads its kernels, which no move should wait for
            self._ask(bot)

    def state(self) -> Json:
        view = self.game.view(self.rows, seat=YOU)
        hands = [self.game.engine.hand_names(view[0], YOU), *[[]] * (SEATS - 1)]
        winner = int(self.game.winners(view)[0])
        return {
            "clock": self.clock,
            "players": PLAYERS,
            "bots": ["", *(bot.name for bot in self.bots.values())],
            "scene": scene(self.game, view[0], transcript(self.game, view), hands),
            "legal": list(self._legal()),
            "hands_played": len(self.finished),
            "over": self._over(),
            "winner": None if winner == NOBODY else winner,
        }

    def move(self, clock: int, name: str) -> None:
        self._check_clock(clock)
        legal = self._your_turn()
        if name not in legal:
            raise InputError(f"{quote(name)} is not allowed here: choose from {', '.join(legal)}")
        self._step(legal[name])

    def advance(self, clock: int) -> None:
        """Let the next bot move or, after a hand, deal again."""
        self._check_clock(clock)
        if self._over() or self._legal():
            raise OutOfTurnError("the game is over: start another" if self._over() else "it is your turn: make a move")
        if self.rows["phase"][0] == DONE:
            self.rows = self.game.next_hands(self.rows, [0], len(self.finished), seed=self.seed, stream=Stream.MATCH)
            self.clock += 1
        else:
            self._step(self._ask(self.bots[self.rows["seat"][0]]))

    def hint(self) -> Json:
        self._your_turn()
        judge = make_judge(self.game, self.judge, advice.SAMPLES, 0)
        return advice.advice_for(judge, self.game.view(self.rows)).to_dict()

    def record(self) -> Record:
        """The finished hands."""
        if not self.finished:
            raise OutOfTurnError("no hand is finished yet: play one first")
        score = (self.rows["score"][0] + self.rows["points"][0]).tolist()
        return Record(
            game=self.game.name,
            deals=tuple(deal for _, deal in self.finished),
            house_rules=self.game.rules,
            players=(PLAYERS[YOU], *(f"{PLAYERS[seat]} ({bot.name})" for seat, bot in self.bots.items())),
            final_score=(score[0], score[1]),
            title=f"{self.game.name.title()} at the offjack table",
        )

    def review(self) -> Json:
        """Of your own decisions in the last finished hand."""
        whole, (score, deal) = self.record(), self.finished[-1]
        last = replace(whole, deals=(deal,), initial_score=score, players=PLAYERS, title=f"Hand {len(self.finished)}")
        return walk_through(last, review(last, bot=self.judge, samples=grading.SAMPLES, seats=[YOU], workers=1))

    def _legal(self) -> dict[str, int]:
        """Your actions by name, or none if it is not your turn."""
        view = self.game.view(self.rows, seat=YOU)
        if view["seat"][0] != YOU:
            return {}
        names = self.game.engine.action_names(view[0])
        return {names[action]: int(action) for action in np.flatnonzero(self.game.legal(view))}

    def _your_turn(self) -> dict[str, int]:
        if not (legal := self._legal()):
            raise OutOfTurnError("it is not your turn: wait for it")
        return legal

    def _check_clock(self, clock: int) -> None:
        if clock != self.clock:
            raise OutOfTurnError("the game has moved on since then: reload the page")

    def _over(self) -> bool:
        return bool(self.game.winners(self.rows)[0] != NOBODY) or len(self.finished) >= MAX_DEALS

    def _ask(self, bot: Agent) -> int:
        with one_torch_thread():
            return int(bot.act_in(self.rows, np.arange(1))[0])

    def _step(self, action: int) -> None:
        self.game.step(self.rows, [action])
        self.clock += 1
        if self.rows["phase"][0] == DONE:
            ours, theirs = self.rows["score"][0].tolist()
            self.finished.append(((ours, theirs), note_down(self.game, self.rows, [YOU])))
