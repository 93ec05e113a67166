"""How long a card player waits: for advice, for the review of ten deals, and for a bot at the table.

Run it on an idle machine: `python benchmarks/players.py`. It needs the `dev` extra.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fastapi.testclient import TestClient

from offjack.agents import load
from offjack.app.table.server import make_app
from offjack.envs import GAMES, load_game
from offjack.eval.records import Record, write_record
from offjack.eval.records.replay import note_down

DEALS = 10
OPENING_BIDS = {  # the first bid has the longest rollouts, and a score adds the table of winning chances
    "euchre": ["--hand", "Jc 10h As 9c Qc", "--seat", "1", "--up", "Kc", "--score", "6-7"],
    "pitch": ["--hand", "Ah Qh 3h 9c 4c Ks 6s 7d 2d", "--seat", "1", "--score", "30-41"],
}


def command_seconds(*arguments: str) -> float:
    """From starting the process to its end."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "offjack.app.main", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def advice_seconds(name: str) -> float:
    arguments = "advise", name, *OPENING_BIDS[name]
    command_seconds(*arguments)  # caches the kernels
    return statistics.median(command_seconds(*arguments) for _ in range(3))


def review_seconds(name: str) -> float:
    """Of hands played by `basic`, with every card known, so that every decision is judged."""
    game = load_game(name)
    rows = game.deal(range(DEALS), stream="monitoring")
    load(game, "basic").play(rows)
    deals = tuple(note_down(game, rows[place : place + 1], range(4)) for place in range(DEALS))
    with tempfile.TemporaryDirectory() as folder:
        write_record(Record(name, deals), Path(folder) / "record")
        return command_seconds("review", str(Path(folder) / "record"))


def bot_move_seconds(name: str) -> list[float]:
    """Each request for a move by `best`, over a game of up to ten hands."""
    client, waits = TestClient(make_app(seed=0), base_url="http://localhost"), []
    state = client.post("/api/games", json={"game": name}).json()
    url = f"/api/games/{state['key']}"
    while not state["over"] and state["hands_played"] < DEALS:
        if state["legal"]:
            state = client.post(f"{url}/move", json={"clock": state["clock"], "move": state["legal"][0]}).json()
            continue
        start, dealing = time.perf_counter(), state["scene"]["phase"] == "done"
        state = client.post(f"{url}/advance", json={"clock": state["clock"]}).json()
        waits += [] if dealing else [time.perf_counter() - start]
    return waits


def main() -> None:
    print("| game | advice | review of ten deals | a bot's move: mean | slowest |\n| --- | --- | --- | --- | --- |")
    for name in GAMES:
        advice, review, moves = advice_seconds(name), review_seconds(name), bot_move_seconds(name)
        mean, slowest = 1000 * statistics.mean(moves), 1000 * max(moves)
        print(f"| {name} | {advice:.1f} s | {review:.1f} s | {mean:.0f} ms | {slowest:.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
