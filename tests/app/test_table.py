"""`offjack table`: its server, and its page in a real Chromium."""

import re
import shutil
import socket
import threading
from dataclasses import replace

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from offjack.agents import load
from offjack.app.main import main
from offjack.app.table import lobby
from offjack.app.table.server import make_app
from offjack.envs import load_game
from offjack.envs.rows import NO_SUIT
from offjack.eval.records import Record, read_record, write_record
from offjack.eval.records.files import MAX_BYTES, parse_record
from offjack.eval.records.replay import note_down, replay

SEED = 5
GAMES = ["euchre", "pitch"]
CARD = re.compile(r"\b(?:[2-9TJQKA][CSDHcsdh]|[BL]J)\b")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def client():
    return TestClient(make_app(judge="expert", seed=SEED), base_url="http://127.0.0.1:8765")


def start(client, game, bot="basic", **rules):
    state = client.post("/api/games", json={"game": game, "partner": bot, "opponents": bot, "rules": rules}).json()
    return f"/api/games/{state.pop('key')}", state


def go_on(client, url, state):
    """Make your first legal move, or let the game advance."""
    wish = {"clock": state["clock"]} | ({"move": state["legal"][0]} if state["legal"] else {})
    response = client.post(f"{url}/{'move' if state['legal'] else 'advance'}", json=wish)
    assert response.status_code == 200
    return response


def cards_in(text):
    return {card.upper() for card in CARD.findall(text)}


@pytest.mark.parametrize("name", GAMES)
def test_a_whole_game_is_played_and_its_record_replays_to_its_score(client, name):
    url, state = start(client, name, target=5 if name == "euchre" else 15)
    while not state["over"]:
        state = go_on(client, url, state).json()
    record = parse_record(client.get(f"{url}/record").content)
    assert list(replay(record)[-1].score) == state["scene"]["score"]
    assert len(record.deals) == state["hands_played"] > 1
    assert state["winner"] is not None
    assert client.post(f"{url}/advance", json={"clock": state["clock"]}).status_code == 409


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("seed", range(4))
def test_no_response_holds_a_card_that_the_player_has_not_seen(name, seed):
    """The true deal is followed alongside, so that what has been seen is known apart from the server."""
    client = TestClient(make_app(judge="expert", seed=seed), base_url="http://localhost")
    game, (url, state) = load_game(name), start(client, name, "random")
    rows, bot = game.start_games([0], seed=seed), load(game, "random")
    seen = set(game.engine.hand_names(rows[0], 0)) | cards_in(game.engine.describe(rows[0]).get("up-card", ""))
    hinted = False
    while state["scene"]["phase"] != "done":
        assert cards_in(client.get(url).text) <= seen
        if len(state["legal"]) > 1 and (not hinted or rows["trump"][0] != NO_SUIT):
            hinted = True
            assert cards_in(client.get(f"{url}/hint").raise_for_status().text) <= seen
        names = game.engine.action_names(rows[0])
        action = names.index(state["legal"][0]) if state["legal"] else bot.act(game.view(rows))[0]
        seen |= cards_in(names[action]) if state["scene"]["phase"] != "discard" else set()
        game.step(rows, [action])
        seen |= set(game.engine.hand_names(rows[0], 0)) | {
            card for place, card in enumerate(game.engine.cards) if name == "pitch" and rows["drawn"][0, 0] >> place & 1
        }
        response = go_on(client, url, state)
        state = response.json()
        assert cards_in(response.text) <= seen
        assert state["scene"]["hands"][0] == game.engine.hand_names(rows[0], 0)
    assert len(seen) < len(game.engine.cards)
    for page in ("review", "record"):
        assert set() < cards_in(client.get(f"{url}/{page}").raise_for_status().text) <= seen


def test_a_bad_or_repeated_move_gets_a_4xx_and_changes_nothing(client):
    url, state = start(client, "euchre")
    while not state["legal"]:
        assert client.post(f"{url}/move", json={"clock": state["clock"], "move": "pass"}).status_code == 409
        assert client.get(f"{url}/hint").status_code == 409
        state = go_on(client, url, state).json()
    clock, move = state["clock"], state["legal"][0]
    for path, wish, status in [
        ("move", {"clock": clock, "move": "bid 7"}, 422),
        ("move", {"clock": clock, "move": ["pass"]}, 422),
        ("move", {"move": move}, 422),
        ("move", {"clock": clock + 1, "move": move}, 409),
        ("advance", {"clock": clock}, 409),
    ]:
        assert client.post(f"{url}/{path}", json=wish).status_code == status
        assert client.get(url).json() == state
    after = go_on(client, url, state).json()
    assert client.post(f"{url}/move", json={"clock": clock, "move": move}).status_code == 409
    assert client.get(url).json() == after
    assert client.get(f"{url}/record").status_code == 409


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "cards.example"},
        {"Host": "127.0.0.1.cards.example:8765"},
        {"Origin": "http://cards.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/", headers={"Origin": "http://127.0.0.1:8765"}).status_code == 200
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/games", json={"game": "euchre"}, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "wish",
    [{"game": "bridge"}, {"partner": "json:dumps"}, {"opponents": "open-hand"}, {"rules": {"target": 0}}],
)
def test_a_page_can_ask_only_for_what_is_offered(client, wish):
    assert client.post("/api/games", json={"game": "euchre", "partner": "basic"} | wish).status_code == 422


def test_only_so_many_games_are_kept_and_the_idlest_goes(client, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_GAMES", 2)
    first, second = (start(client, "euchre")[0] for _ in range(2))
    client.get(first)
    third = start(client, "euchre")[0]
    assert [client.get(url).status_code for url in (first, second, third)] == [200, 404, 200]


def test_an_upload_that_is_no_record_is_refused_with_its_cause(client):
    assert client.post("/api/review", content=b" " * (MAX_BYTES + 1)).status_code == 413
    assert client.post("/api/review", content=iter([b"{}"])).status_code == 411
    assert client.post("/api/games", content=b" " * 5000).status_code == 413
    assert "nested" in client.post("/api/review", content=b"[" * 100_000).json()["detail"]


def test_the_command_names_a_busy_port_and_a_bad_bot(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["table", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "--port" in capsys.readouterr().err
    assert main(["table", "--no-browser", "--bot", "nobody"]) == 2
    assert "unknown euchre agent 'nobody'" in capsys.readouterr().err


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        expect.set_options(timeout=120_000)
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """The table's page. The test fails if it raises an error, or asks anyone but the table for anything."""
    server = uvicorn.Server(uvicorn.Config(make_app(judge="expert", seed=SEED), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener, browser.new_context() as context:
        address, faults = f"http://127.0.0.1:{listener.getsockname()[1]}/", []
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("body.empty")
        yield page
        server.should_exit = True
        thread.join()
    assert not faults


def deal(page, game):
    page.click("#new")
    page.check(f"[value={game}]")
    for field, value in (("partner", "basic"), ("opponents", "basic"), ("pace", "fast")):
        page.select_option(f"[name={field}]", label=value)
    page.get_by_role("button", name="Deal").click()


def your_turn(page):
    """Wait for the bots. False once the hand is over."""
    page.wait_for_selector("body.playing:not([aria-busy]) :is([data-move], [data-key=r])")
    return page.locator("[data-move]").count() > 0


def your_cards(page):
    return page.locator("#seat-0 [data-card]").evaluate_all("cards => cards.map(card => card.dataset.card)")


@pytest.mark.parametrize("name", GAMES)
def test_a_hand_is_played_by_clicking(page, name, tmp_path):
    deal(page, name)
    assert your_turn(page)
    dealt = your_cards(page)
    assert dealt == load_game(name).engine.hand_names(load_game(name).start_games([0], seed=SEED)[0], 0)
    page.reload()
    assert your_turn(page) and your_cards(page) == dealt
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#opinion")).to_contain_text("±")
    while your_turn(page):
        page.locator("[data-move]").first.click(position={"x": 10, "y": 20})
    score = page.locator("#score b").all_inner_texts()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "record")
    assert [str(points) for points in replay(read_record(tmp_path / "record"))[-1].score] == score != ["0", "0"]
    page.get_by_role("button", name="Review hand").click()
    expect(page.locator("#opinion .options")).to_be_visible()
    page.get_by_role("button", name="Close review").click()
    page.get_by_role("button", name="Next hand").click()
    expect(page.locator("#seat-0 [data-card]")).to_have_count(len(dealt))


def test_a_hand_is_played_by_keyboard_at_phone_width(page):
    page.set_viewport_size({"width": 340, "height": 700})
    deal(page, "pitch")
    while your_turn(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_contain_text(re.compile("Made|Set"))


def test_a_record_is_opened_and_stepped_through_and_its_names_stay_text(page, tmp_path):
    game, name = load_game("euchre"), "<img src=x onerror=alert(1)>"
    rows = game.deal([3])
    load(game, "random").play(rows)
    hand = replace(note_down(game, rows, range(4)), call_notes={0: (name,)})
    write_record(Record("euchre", (hand,), players=(name, "Bo", "Cy", "Di"), title=name), tmp_path / "game.egn")
    (tmp_path / "broken.egn").write_text("{")

    page.set_input_files("#file", tmp_path / "broken.egn")
    expect(page.locator("#alert")).to_contain_text("broken.egn: not valid JSON")
    page.set_input_files("#file", tmp_path / "game.egn")
    expect(page.locator("blockquote")).to_have_text(name)
    assert page.locator("#seat-0 b").text_content() == name and page.locator("img").count() == 0
    assert set(your_cards(page)) == set(hand.hands[0])
    page.keyboard.press("m")
    expect(page.locator(".verdict")).to_contain_text("A mistake")
    page.keyboard.press("ArrowRight")
    step = page.locator("#prompt").inner_html()
    page.reload()
    page.wait_for_selector("body.reviewing")
    assert page.locator("#prompt").inner_html() == step
