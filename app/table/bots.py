"""The bots that a server offers, and their seats."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.registry import Search, describe_agents, load
from offjack.app.table.sitting import YOU, Sitting
from offjack.app.table.store import Json
from offjack.app.table.wording import STRENGTHS, about_bot, rule_words
from offjack.envs.game import GAMES, Game, load_game
from offjack.envs.rows import Rows, places_from
from offjack.eval.coach.judge import MIN_SAMPLES, make_judge
from offjack.runtime.errors import InputError, quote, unknown
from offjack.runtime.options import Value
from offjack.runtime.pool import one_torch_thread

_FIRST = ("best", "net", "expert", "basic")


class Bots:
    """Only the bots listed here can be named. Neither a page nor the database can make us load a file or a module."""

    def __init__(self, own_bots: Sequence[str], judge: str) -> None:
        self.judge_name = judge
        self.offered = {name: _shipped_bots(load_game(name)) for name in GAMES}
        self._load = lru_cache(maxsize=64)(lambda game, rules, bot: load(game, bot, **dict(rules)))
        for bot in own_bots:
            self._offer(bot)

    def _offer(self, bot: str) -> None:
        """For whichever games it can play."""
        faults = []
        for name in GAMES:
            try:
                load(name, bot)
                self.offered[name] = {bot: "Your own agent."} | self.offered[name]
            except InputError as fault:
                faults.append(fault)
        if len(faults) == len(GAMES):
            raise faults[0]

    def options(self) -> Json:
        return {
            name: {"bots": bots, "strengths": STRENGTHS} | _house_rules(load_game(name))
            for name, bots in self.offered.items()
        }

    def check(self, game: Game, bot: str) -> None:
        if bot not in self.offered[game.name]:
            raise unknown("bot", bot, self.offered[game.name])

    def load(self, game: Game, bot: str) -> Agent:
        if bot not in self.offered[game.name] and bot != self.judge_name:
            raise InputError(f"this game is with the bot {quote(bot)}, which is not offered now: add it with --bot")
        return self._load(game.name, tuple(game.rules.items()), bot)

    def seated(self, sitting: Sitting, you: Agent | None) -> dict[int, Agent]:
        """The bot in each seat. Those that search know each other, and know `you` if there is a profile."""
        bots = {seat: self.load(sitting.game, bot) for seat, bot in sitting.bots.items()}
        models = _models(bots) | ({YOU: you} if you else {})
        return {seat: _informed(bot, seat, models) for seat, bot in bots.items()}

    def judge(self, game: Game, samples: int = MIN_SAMPLES, sitting: Sitting | None = None) -> Search:
        """At a `sitting`, it knows the bots there."""
        judge = make_judge(game, self.load(game, self.judge_name), samples, 0)
        bots = sitting.bots if sitting else {}
        return judge.knowing(_models({s: self.load(game, b) for s, b in bots.items() if b in self.offered[game.name]}))

    def stand_in(self, sitting: Sitting) -> Agent:
        """The judge, as it would play in your seat."""
        return _informed(self.load(sitting.game, self.judge_name), YOU, _models(self.seated(sitting, None)))


def ask(bot: Agent, rows: Rows) -> int:
    with one_torch_thread():
        return int(bot.act_in(rows, np.arange(1))[0])


def _models(bots: Mapping[int, Agent]) -> dict[int, Agent]:
    """A search is too slow to imagine, so its rollout player stands for it."""
    models = {seat: bot.players[0] if isinstance(bot, Search) else bot for seat, bot in bots.items()}
    return {seat: model for seat, model in models.items() if not model.open_hand}


def _informed(bot: Agent, seat: int, models: Mapping[int, Agent]) -> Agent:
    if not isinstance(bot, Search):
        return bot
    return bot.knowing({int(places_from(seat, other)): model for other, model in models.items() if other != seat})


def _house_rules(game: Game) -> Json:
    """Each rule's choices, the default first; and the words for them."""
    rules: dict[str, list[Value]] = {
        rule.name: [rule.default, *(c for c in rule.choices if c != rule.default)] for rule in game.engine.house_rules
    }
    words = {
        name: {"question": rule_words(name, values[0])[0], "answers": [rule_words(name, v)[1] for v in values]}
        for name, values in rules.items()
    }
    return {"rules": rules, "rule_words": words, "target": game.target}


def _shipped_bots(game: Game) -> dict[str, str]:
    """The strongest first, and none that cheats."""
    names = describe_agents(game)
    return {name: about_bot(name) for name in (*_FIRST, *names) if name in names and name != "open-hand"}
