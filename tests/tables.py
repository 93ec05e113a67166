"""Sitting at the table from a test."""

from fastapi.testclient import TestClient

from offjack.app.table.server import make_app

SEED = 5
GAMES = ["euchre", "pitch"]


def client_of(folder, **options):
    return TestClient(make_app(judge="expert", seed=SEED, data=folder, **options), base_url="http://127.0.0.1:8765")


def start(client, game, bot="basic", **rules):
    state = client.post("/api/games", json={"game": game, "partner": bot, "opponents": bot, "rules": rules}).json()
    return f"/api/games/{state['key']}", state


def try_to_go_on(client, url, state, pick=0):
    """Make one of your legal moves, or let the game advance."""
    wish = {"clock": state["clock"]} | ({"move": state["legal"][pick]} if state["legal"] else {})
    return client.post(f"{url}/{'move' if state['legal'] else 'advance'}", json=wish)


def go_on(client, url, state, pick=0):
    return try_to_go_on(client, url, state, pick).raise_for_status()


def play_out(client, url, state, pick=0):
    while not state["over"]:
        state = go_on(client, url, state, pick).json()
    return state
