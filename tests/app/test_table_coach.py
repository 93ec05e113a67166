"""The table's coaching, from end to end: one verdict everywhere, skill or luck, and mistakes falling due."""

import json
import re
import time
from random import Random
from types import SimpleNamespace

import pytest
from tables import EVERY_RULE, GAMES, client_of, go_on, play_out, start

from offjack.app.table.conclusion import conclude
from offjack.app.table.store import Store

MINUTE, DAY, SAMPLES = 60, 86_400, 120
SHORT = {"euchre": 4, "pitch": 9}


@pytest.fixture(autouse=True)
def quick_reviews(monkeypatch):
    monkeypatch.setattr("offjack.eval.coach.grading.SAMPLES", SAMPLES)


def play(client, name, choose, bot="basic", hands=100, **rules):
    """`choose(url, state)` gives the move wherever there are several."""
    url, state = start(client, name, bot, **rules)
    while not state["over"] and state["hands_played"] < hands:
        state = go_on(client, url, state, state["legal"].index(choose(url, state)) if state["legal"][1:] else 0).json()
    return url, state


def at_random(seed):
    """But never so as to end the game at once."""
    random = Random(seed)
    return lambda _, state: random.choice([move for move in state["legal"] if move not in state["decisive"]])


def opinions(review):
    keys = "turn", "verdict", "better", "loss", "cost", "reason", "options"
    own = [decision for deal in review["deals"] for decision in deal["decisions"] if decision["seat"] == 0]
    return [{key: decision[key] for key in keys} for decision in own]


@pytest.mark.parametrize(("name", "rules"), [("euchre", EVERY_RULE), ("pitch", {"stock": "rest_to_partner"})])
def test_a_decision_has_one_verdict_at_the_table_in_its_download_and_on_the_command_line(
    name, rules, tmp_path, offjack
):
    client = client_of(tmp_path)
    url, state = play(client, name, at_random(1), "random", hands=3, **rules)
    (path := tmp_path / "download").write_bytes(client.get(f"{url}/record").content)
    whole = client.get(f"{url}/review?whole=true").json()
    at_the_table = opinions(whole)
    by_hand = [opinions(client.get(f"{url}/review?hand={hand + 1}").json()) for hand in range(state["hands_played"])]
    assert [opinion for hand in by_hand for opinion in hand] == at_the_table
    assert opinions(client.post("/api/review", content=path.read_bytes()).json()) == at_the_table
    assert opinions(json.loads(offjack("review", path, "--bot", "expert", "--json")[1])) == at_the_table

    client.get(f"{url}/report")
    mistakes = whole["mistakes"]
    drills = Store(tmp_path).select("SELECT id, hand, turn FROM drills")
    assert len(drills) == len(mistakes) > 0
    for drill in drills:
        (mistake,) = (m for m in mistakes if (m["deal"], m["turn"]) == (drill["hand"], drill["turn"]))
        again = client.post(f"/api/drills/{drill['id']}", json={"move": mistake["move"]}).json()
        assert (again["verdict"], again["reason"]) == ("mistake", mistake["reason"])


def concluded(client, url, state):
    """The report's answer, once it is seen to agree with the score and with the table beneath it."""
    report, (ours, theirs) = client.get(f"{url}/report").json(), state["scene"]["score"]
    text, lost = report["conclusion"]["text"], sum(max(report[s].get("lost", 0), 0) for s in ("bidding", "play"))
    assert text.startswith(f"You {'lost' if state['winner'] else 'won'}, {ours} to {theirs}. ")
    assert float(re.search(r"cost (\S+) points", text)[1]) == pytest.approx(lost, abs=0.051)
    assert report["total"]["lost"] == pytest.approx(lost, abs=1e-5)
    assert not (report["mistakes"] and ", with no clear mistake" in text)
    return report["conclusion"]


@pytest.mark.parametrize("name", GAMES)
def test_a_player_who_follows_every_hint_is_never_blamed(name, tmp_path):
    client, found = client_of(tmp_path), []

    def as_hinted(url, _):
        return client.get(f"{url}/hint").json()["options"][0]["moves"][0]

    while "cards" not in [conclusion["blame"] for conclusion in found]:
        found.append(concluded(client, *play(client, name, as_hinted, "net", target=SHORT[name])))
        assert found[-1]["blame"] in (None, "cards") and "no clear mistake" in found[-1]["text"] and len(found) < 12


@pytest.mark.parametrize("name", GAMES)
def test_a_player_who_plays_at_random_is_blamed(name, tmp_path):
    client = client_of(tmp_path)
    found = [concluded(client, *play(client, name, at_random(seed), target=SHORT[name])) for seed in range(2)]
    blames = [conclusion["blame"] for conclusion in found if conclusion["blame"]]
    assert "play" in blames and "cards" not in blames


def test_a_bid_of_ten_on_nothing_is_blamed(tmp_path):
    client = client_of(tmp_path)
    url, state = start(client, "pitch")
    assert concluded(client, url, play_out(client, url, state, pick=-1))["blame"] == "play"


@pytest.mark.parametrize(
    ("score", "winner", "lost", "mistakes", "blame", "ending"),
    [
        ((41, 52), 1, 24, [3, 2], "play", "enough to close the gap of 11. So it was your play."),
        ((41, 52), 1, 6, [1, 1], "play", "So it was mostly your play."),
        ((41, 52), 1, 3, [1, 0], "both", "So it was partly your play, and partly the cards."),
        ((41, 52), 1, 1, [1, 0], "cards", "So it was mostly the cards."),
        ((51, 52), 1, 0.4, [0, 0], "cards", "So it was the cards, not your play."),
        ((30, 12), 1, 15, [0, 1], "play", "So your play is to blame."),
        ((30, 12), 1, 15, [4, 0], "cards", "there you made no clear mistake. So it was mostly the cards."),
        ((52, 41), 0, 24, [3, 2], None, "so there was more in your cards than you made of them."),
        ((4, 9), None, 6, [1, 1], "play", "So it was your play."),
    ],
)
def test_the_conclusion_weighs_the_points_lost_against_the_gap(score, winner, lost, mistakes, blame, ending):
    sitting = SimpleNamespace(score=score, winner=winner, saved=SimpleNamespace(partner="best", opponents="best"))
    total = {"lost": lost, "measured": 0.3, "mistakes": sum(mistakes)}
    found = conclude(sitting, [{"mistakes": count} for count in mistakes], total)
    assert found.blame == blame and found.text.endswith(ending)


def test_mistakes_fall_due_over_days_each_on_its_own_schedule(tmp_path, monkeypatch):
    """The server is started afresh at each visit, as it would be on another day."""
    client, began = client_of(tmp_path), time.time()
    for _ in range(2):
        url, state = start(client, "pitch")
        client.get(f"/api/games/{play_out(client, url, state, pick=-1)['key']}/report")
    drills = Store(tmp_path).select("SELECT id FROM drills ORDER BY id")
    hard, others = drills[0]["id"], {drill["id"] for drill in drills[1:]}
    right = {}

    def visit(seconds, fails=()):
        """Answer all that is due, so long after the games."""
        monkeypatch.setattr(time, "time", lambda: began + 10 * MINUTE + seconds)
        client, asked = client_of(tmp_path), set()
        while (drill := client.get("/api/drills").json())["due"]:
            number = drill["id"]
            move = drill["legal"][-1] if number in fails else right[number]
            right[number] = client.post(f"/api/drills/{number}", json={"move": move}).json()["options"][0]["moves"][0]
            asked.add(number)
        return asked

    every = {hard, *others}
    assert visit(0, fails=every) == every and others and visit(9 * MINUTE) == set()
    assert visit(11 * MINUTE) == every and visit(DAY) == set()
    assert visit(1.1 * DAY, fails=[hard]) == every
    assert [visit(days * DAY) for days in (2, 3.5, 4.2, 7, 11.3)] == [{hard}, {hard}, others, {hard}, others]
    assert client.get("/api/drills").json()["learned"] == len(others)
    assert [visit(days * DAY) for days in (13.9, 14.1, 400)] == [set(), {hard}, set()]
