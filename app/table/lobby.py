"""The games that a server keeps, and the bots that it offers."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count

from offjack.agents.registry import describe_agents, load
from offjack.app.table.scenes import Json
from offjack.app.table.sitting import Sitting
from offjack.envs.game import GAMES, Game, load_game
from offjack.envs.rng import MAX_SEED
from offjack.runtime.errors import InputError, unknown, whole_number

MAX_GAMES = 64
_FIRST = ("best", "net", "expert", "basic")


class NoSuchGameError(InputError):
    pass


class Lobby:
    """A page can name only the bots listed here. It can never make the server load a file or import a module."""

    def __init__(self, own_bots: Sequence[str], judge: str, seed: int | None) -> None:
        self.judge = judge
        self.bots = {name: _shipped_bots(load_game(name)) for name in GAMES}
        for bot in own_bots:
            self._offer(bot)
        first = secrets.randbelow(MAX_SEED) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        self._seeds = count(first)
        self._games: OrderedDict[str, Sitting] = OrderedDict()
        self._lock = threading.Lock()

    def _offer(self, bot: str) -> None:
        """For whichever games it can play."""
        faults = []
        for name in GAMES:
            try:
                load(name, bot)
                self.bots[name] = {bot: "Your own agent."} | self.bots[name]
            except InputError as fault:
                faults.append(fault)
        if len(faults) == len(GAMES):
            raise faults[0]

    def options(self) -> Json:
        return {name: {"bots": bots} | _house_rules(load_game(name)) for name, bots in self.bots.items()}

    def start(self, name: str, partner: str, opponents: str, rules: Mapping[str, object]) -> str:
        """Returns the new game's key. Past `MAX_GAMES`, the game left alone the longest is dropped."""
        game = Game(load_game(name).engine, rules)
        for bot in (partner, opponents):
            if bot not in self.bots[game.name]:
                raise unknown("bot", bot, self.bots[game.name])
        sitting = Sitting(load(game, partner), load(game, opponents), self.judge, next(self._seeds) % MAX_SEED)
        key = secrets.token_hex(12)
        with self._lock:
            self._games[key] = sitting
            while len(self._games) > MAX_GAMES:
                self._games.popitem(last=False)
        return key

    @contextmanager
    def at(self, key: str) -> Iterator[Sitting]:
        """One game, for one request at a time."""
        with self._lock:
            if key not in self._games:
                raise NoSuchGameError("that game is no longer here: start a new one")
            self._games.move_to_end(key)
            sitting = self._games[key]
        with sitting.lock:
            yield sitting


def _house_rules(game: Game) -> Json:
    """Each rule's choices, the default first."""
    rules = {r.name: [r.default, *(c for c in r.choices if c != r.default)] for r in game.engine.house_rules}
    return {"rules": rules, "target": game.target}


def _shipped_bots(game: Game) -> dict[str, str]:
    """The strongest first, and none that cheats."""
    about = describe_agents(game)
    return {name: about[name] for name in (*_FIRST, *about) if name in about and name != "open-hand"}
