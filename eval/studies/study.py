"""A study: its game, deal sets and valuing bot, and the folder that lets it stop and resume."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from offjack.agents.base import Agent
from offjack.agents.registry import load
from offjack.agents.rules.agent import RuleAgent
from offjack.agents.rules.files import RuleSet
from offjack.agents.shipped import network_files
from offjack.envs.game import Game
from offjack.envs.rng import MAX_SEED, Stream
from offjack.runtime.errors import InputError, quote, whole_number
from offjack.runtime.files import read_bytes, write_atomically
from offjack.runtime.folder import job_folder
from offjack.runtime.pool import Pool, Result, shards
from offjack.runtime.progress import progress_bar

DEALS = {Stream.MINING: 5_000, Stream.JUDGING: 20_000, Stream.FINAL: 50_000}
DEALS_WITH_EXPERT_PLAY = {Stream.JUDGING: 2_000, Stream.FINAL: 10_000}
CHEAP_DEALS = 200_000
"""The size of a mining or judging set where no search is needed."""
MAX_SCALE = 10


@dataclass(frozen=True)
class Study:
    game: Game
    pool: Pool
    bot_name: str = "expert"
    seed: int = 0
    scale: float = 1.0
    """Multiplies the size of every deal set."""
    folder: Path | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0, MAX_SEED)
        if not 0 < self.scale <= MAX_SCALE:
            raise InputError(f"the scale must be above 0 and at most {MAX_SCALE}, not {quote(self.scale)}")

    @cached_property
    def bot(self) -> Agent:
        return load(self.game, self.bot_name)

    def size(self, deals: int) -> int:
        return max(round(deals * self.scale), 10)

    def follower(self, rule_set: RuleSet, name: str = "rules") -> RuleAgent:
        return RuleAgent(self.game, rule_set, name)

    def identity(self) -> dict[str, Any]:
        """All that the figures depend on, apart from the code and the rules under study."""
        own = [Path(word) for word in self.bot_name.replace(",", "=").split("=") if Path(word).is_file()]
        files = {path.name: path for path in (*network_files(self.game).values(), *own)}
        return {
            "game": self.game.name,
            "house_rules": self.game.rules,
            "seed": self.seed,
            "scale": self.scale,
            "bot": self.bot.name,
            "checkpoints": {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()},
        }

    @contextmanager
    def opened(self) -> Iterator[None]:
        with job_folder(self.folder, {"job": "study"} | self.identity()) if self.folder else nullcontext():
            yield

    def step(self, key: object, work: Callable[[], Any]) -> Any:
        """The result of `work`, as JSON data. It is kept in the folder under `key`, and never worked out twice."""
        name = f"step-{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]}.json"
        kept = self.recall(name)
        if kept is None:
            kept = json.loads(json.dumps(work()))
            self.keep(name, kept)
        return kept

    def recall(self, name: str) -> Any:
        if not (self.folder and (self.folder / name).is_file()):
            return None
        try:
            return json.loads(read_bytes(self.folder / name, 100_000_000))
        except (json.JSONDecodeError, UnicodeError, RecursionError):
            raise InputError(f"{self.folder / name} is damaged: restore or delete it") from None

    def keep(self, name: str, content: Any) -> None:
        if self.folder:
            write_atomically(self.folder / name, json.dumps(content))

    def over_deals(self, title: str, work: Callable[[range], Result], deals: int, shard: int) -> Iterator[Result]:
        with progress_bar(title, deals, self.progress) as advance:
            for result in self.pool.map(work, shards(deals, shard)):
                advance(shard)
                yield result
