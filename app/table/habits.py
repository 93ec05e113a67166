"""The profile that the bots keep of the player, one for each game. `offjack profile` learns it from the saved games."""

import json
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from offjack.agents.base import Agent
from offjack.agents.shipped import from_network_file
from offjack.app.table.sitting import PLAYERS, YOU, Sitting
from offjack.app.table.store import Json, Store
from offjack.envs.game import GAMES, Game
from offjack.eval.records import write_record
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.errors import InputError
from offjack.runtime.files import write_atomically

MIN_HANDS, MAX_HANDS = 10, 500
_TEACHING = "FROM games WHERE game = ? AND teaches AND hands_played"


class Habits:
    def __init__(self, store: Store) -> None:
        self.store, self._lock = store, threading.Lock()
        self._learning: dict[str, threading.Thread] = {}
        self._models: dict[tuple[str, int], Agent] = {}
        self._faults: dict[str, str] = {}
        self._wipes = 0

    def model(self, game: Game) -> Agent | None:
        """None if there is no profile, it is switched off, or its file is unusable. The next game makes it again."""
        with suppress(OSError, InputError):
            key = game.name, (path := self._path(game.name)).stat().st_mtime_ns
            if self.store.setting("profile_on", True):
                found = self._models.get(key) or from_network_file(game, path, "you")
                self._models = {old: model for old, model in self._models.items() if old[0] != game.name} | {key: found}
                return found
        return None

    def status(self) -> Json:
        games = {
            name: {
                "hands": self._hands(name),
                "learning": name in self._learning and self._learning[name].is_alive(),
                "learned": self.store.setting(f"profile {name}") if self._path(name).exists() else None,
                "fault": self._faults.get(name),
            }
            for name in GAMES
        }
        return {"on": self.store.setting("profile_on", True), "min_hands": MIN_HANDS, "games": games}

    def switch(self, on: bool) -> None:
        self.store.set("profile_on", on)

    def wipe(self) -> None:
        """The games stay, but none that was begun before now is ever learned from."""
        with self._lock:
            self.store.change("UPDATE games SET teaches = 0")
            self.store.change("DELETE FROM settings WHERE name LIKE 'profile %'")
            for name in GAMES:
                self._path(name).unlink(missing_ok=True)
            self._wipes += 1

    def learn_soon(self, name: str) -> None:
        with self._lock:
            busy = name in self._learning and self._learning[name].is_alive()
            if not busy and self._hands(name) >= MIN_HANDS and self.store.setting("profile_on", True):
                self._learning[name] = threading.Thread(target=self._learn, args=(name, self._wipes), daemon=True)
                self._learning[name].start()

    def _learn(self, name: str, wipes: int) -> None:
        """In a process of its own, so that neither torch nor the fitting holds up a move."""
        try:
            with tempfile.TemporaryDirectory() as folder:
                out, records = Path(folder, "you.safetensors"), self._write_records(name, Path(folder))
                command = [sys.executable, "-m", "offjack.app.main", "profile", name, *records, "--out", str(out)]
                done = subprocess.run(
                    [*command, "--player", PLAYERS[YOU], "--json"], capture_output=True, text=True, cwd=folder
                )
                if done.returncode:
                    raise InputError((done.stderr.splitlines() or ["it was stopped"])[-1])
                with self._lock:
                    if wipes == self._wipes:
                        write_atomically(self._path(name), out.read_bytes())
                        self.store.set(f"profile {name}", json.loads(done.stdout) | {"path": None})
            self._faults.pop(name, None)
        except (OSError, InputError) as error:
            self._faults[name] = str(error)

    def _write_records(self, name: str, folder: Path) -> list[str]:
        """Of the latest games."""
        paths, hands = list[str](), 0
        for game in self.store.select(
            f"SELECT key, hands_played {_TEACHING} ORDER BY updated DESC LIMIT ?", name, MAX_HANDS
        ):
            if hands < MAX_HANDS:
                paths.append(f"{len(paths)}{scorebook_of(name).suffix}")
                write_record(Sitting(self.store.load(game["key"])).record(), folder / paths[-1])
                hands += game["hands_played"]
        return paths

    def _hands(self, name: str) -> int:
        return int(self.store.select(f"SELECT total(hands_played) AS hands {_TEACHING}", name)[0]["hands"])

    def _path(self, name: str) -> Path:
        return self.store.path.with_name(f"you-at-{name}.safetensors")
