"""A program written against the release 9d1caae, with every public name, flag and route. Never edit it to pass.

It prints what must stay the same, and `transcript.txt` is what it printed under that release. Results of the
shipped networks and searches may improve, so of those it checks only the shape. Run it in an empty folder.
"""

import contextlib
import io
import json
import os
import zlib
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import torch
from fastapi.testclient import TestClient

from offjack.agents import Agent, AgentError, Search, Turn, Valuation, load, solve
from offjack.agents.network import mlp
from offjack.app.main import main
from offjack.app.table.server import make_app
from offjack.envs import GAMES, BatchEnv, BatchStep, Game, InputError, euchre, load_game, pitch
from offjack.eval import Comparison, compare
from offjack.eval.records import Advice, Deal, Record, Review, advise, read_record, review, write_record
from offjack.train import BiddingSettings, DivergedError, PlaySettings, train

STORED = Path(__file__).with_name("stored")
RULES = {"euchre": {"stick_the_dealer": False, "defend_alone": True}, "pitch": {"stock": "one_draw", "min_bid": 5}}
RULE_AGENTS = {
    "euchre": ["random", "simple", "better", "three-trump", "eecs280", "z-score", "basic:lead=simple", "open-hand"],
    "pitch": ["random", "never", "ladder4", "ladder", "careful", "blind:ladder", "open-hand"],
}
TINY = {"updates": 2, "deals": 32, "hidden": (8,), "monitor_deals": 8}


def checksum(*arrays):
    return f"{zlib.crc32(b''.join(np.round(np.asarray(a) * 1000.0).astype('<i4').tobytes() for a in arrays)):08x}"


def pettingzoo_envs(name):
    module = {"euchre": euchre, "pitch": pitch}[name]
    assert module.raw_env(render_mode="rgb_array").game.name == name
    for env in module.env(render_mode="ansi"), pettingzoo.make("aec", f"offjack/{name}-v0", **RULES[name]):
        env.reset(seed=1, options={"dealer": 2})
        bot, table = load(name, "basic"), env.unwrapped
        for player in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            action = None if terminated or truncated else bot.choose(env)
            said = reward if action is None else table.action_name(action)
            assert action is None or table.action_id(said) == action
            print(f"{player} sees {checksum(*seen.values())}: {said}")
            env.step(action)
        if table.render_mode:
            print(env.render())


def batches(name):
    for episode in "hand", "game":
        env, seen = BatchEnv(name, 16, seed=2, episode=episode, target=5, **RULES[name]), []
        step = env.reset(seed=3)
        for turn in range(200):
            step = env.step((step.action_mask * (1 + (np.arange(env.game.actions) + turn) * 7 % 11)).argmax(axis=1))
            seen += [step.observation, step.action_mask, step.seat, step.rewards, step.done, step.truncated]
        assert isinstance(step, BatchStep)
        print(f"BatchEnv, {episode}s: {checksum(*seen)}")


def gymnasium_envs(name):
    settings = {"partner": "basic", "opponents": "random", "decisions": "bidding", "play": "basic"}
    env = gymnasium.make(f"offjack/{name.title()}-v0", **settings, episode="game", illegal="forfeit", render_mode=None)
    seen, _ = env.reset(seed=4)
    step = env.step(env.unwrapped.action_masks().argmax())
    print(f"Gymnasium: {checksum(*seen.values(), *step[0].values())}, {step[1:]}")
    envs, log = gymnasium.make_vec(f"offjack/{name.title()}-v0", 8), []
    seen, _ = envs.reset(seed=5)
    for _ in range(20):
        seen, rewards, terminated, truncated, infos = envs.step(seen["action_mask"].argmax(axis=1))
        log += [*seen.values(), rewards, terminated, truncated, infos.get("_final_obs", 0)]
    print(f"Gymnasium's vector, {envs.metadata['autoreset_mode'].name}: {checksum(*log)}")


def positions(name):
    game, bot = load_game(name, target=7), load(name, "basic", target=7)
    assert isinstance(game, Game)
    print(game.name, game.actions, game.observation_size, game.rules, game.target)
    rows = game.deal(range(50), seed=6, dealers=np.arange(50) % 4)
    print("deals:", checksum(*game.observe(rows), *game.observe(game.view(rows, seat=2), seat=2), game.legal(rows)))
    game.step(rows, bot.act(game.view(rows)))
    views = game.view(rows, game.skip_forced(rows))
    worlds, sampled = game.imagine(views, 3, seed=7).reshape(-1), game.sample(views, 3, seed=7).reshape(-1)
    game.replay(worlds, 1)
    print("samples:", checksum(game.observe(worlds, seat=0)[0], game.observe(sampled, seat=0)[0], game.equals(views)))
    print("policy:", checksum(bot.policy(views)), game.rules_of(rows))
    rows = game.redeal(rows[:1].copy(), [range(len(game.engine.cards))])
    bot.play(rows)
    print("a set deck:", game.rewards(rows))
    rows = game.start_games(range(8), seed=8)
    for hand in range(1, 3):
        bot.play(rows)
        print("whole games:", game.rewards(rows), game.winners(rows))
        rows = game.next_hands(rows, range(8), hand, seed=8)


class Lowest(Agent):
    def act(self, views):
        return self.game.legal(views).argmax(axis=1)


def shy(turn: Turn):
    assert all(seat in range(4) and phase >= 0 for seat, _, phase in turn.moves)
    assert turn.hand and turn.dealer in range(4) and turn.seat in range(4) and turn.score is None
    assert isinstance(turn.facts, dict) and isinstance(turn.trick, list) and turn.trump != ""
    return turn.legal[0]


def matches(name):
    for agent in *RULE_AGENTS[name], Lowest(load_game(name), "lowest"), shy, lambda _, mask: mask.argmax():
        result = compare(name, agent, "basic", play="own", deals=100, seed=9, workers=1, ray=None, progress=False)
        print(f"{result.a}: {result.points_per_hand:+.3f} ± {result.ci95:.3f} {result.boards}")
    result = compare(name, STORED / f"{name}.toml", "random", games=20, **RULES[name])
    assert isinstance(result, Comparison)
    print(f"games: {result.games}, {result.win_rate}, {result.house_rules}")
    try:
        compare(name, lambda turn: 1 / 0, "basic", deals=1)
    except AgentError as error:
        assert isinstance(error, InputError) and isinstance(error.__cause__, ZeroDivisionError)


def searches(name):
    game, env = load_game(name), pettingzoo.make("aec", f"offjack/{name}-v0")
    env.reset(seed=10)
    settings = {"samples": 4, "inference": 2, "caution": 1.0, "race": True, "heed_score": False, "seed": 1}
    module = mlp(game.observation_size, (4,), game.actions)
    bot = Search(name, rollout=module, partner="net", opponents="learned", name="mine", **settings)
    assert isinstance(module, torch.nn.Module) and bot.choose(env) in bot.values(env)
    found = bot.evaluate(game.deal([0]))
    assert isinstance(found, Valuation) and found.choices.shape == (1,)
    assert found.values.shape == found.errors.shape == found.gap_errors.shape == found.equals.shape
    typed = "search:rollout=card,partner=basic,opponents=basic,samples=2,inference=2,caution=1,race=no,heed_score=no"
    assert all(isinstance(load(name, text), Search) for text in ("expert", "best:samples=2,seed=1", typed))
    print("expert's values:", checksum([*load(name, "expert").values(env).values()]))
    for _ in range(9):
        env.step(load(name, "basic").choose(env))
    print("solved:", solve(env))


def records(name):
    compare(name, "basic", "random", deals=10, swings=f"swings-{name}")
    record = read_record(min(Path(f"swings-{name}").iterdir()))
    assert isinstance(record, Record) and isinstance(record.deals[0], Deal)
    write_record(record, f"copy-{name}", overwrite=True)
    print(record.title, record.deals[0].calls, record.deals[0].tricks, record.final_score)
    found = review(record, bot="expert", samples=16, seed=1, seats=[0], workers=1, progress=False)
    assert isinstance(found, Review) and isinstance(found.mistakes, list) and len(found.totals) == 4
    assert found.to_dict()["format"] >= 1


def advice():
    told = {"up_card": "Kh", "bids": "p p p o", "put_down": "9c", "played": "Ac Qc Js", "score": "8-9"}
    found = advise("euchre", "Jc 10c As 9c Kd", "dealer", **told, bot="expert", samples=16, seed=1)
    assert isinstance(found, Advice) and found.to_dict()["format"] >= 1
    print(found.seat, found.holding, [option.moves for option in found.options], found.rules["better"])


def training():
    assert issubclass(DivergedError, RuntimeError)
    shared = TINY | {"seed": 1, "learning_rate": 1e-3, "minibatch": 64, "game_share": 0.5, "save_every": 1}
    bidding = BiddingSettings(**shared, play="basic", temperature=0.1, last_temperature=0.05, exploration=0.1)
    play = PlaySettings(
        **shared,
        **{"critic_hidden": (8,), "start_from": "", "teacher": "basic", "warm_up": 1, "look_ahead": 0.0},
        **{"opponent": "basic", "gae_lambda": 0.9, "clip": 0.1, "entropy": 0.1, "last_entropy": 0.0},
        **{"max_gradient": 2.0, "weight_decay": 0.0, "precision": "float32", "monitor_every": 1},
    )
    for stage, settings in ("bidding", bidding), ("play", play):
        path = train("pitch", stage, stage, settings, resume=False, device="cpu", workers=1, ray=None, min_bid=4)
        print(path.as_posix(), compare("pitch", path, path, deals=4).points_per_hand)


def offjack(command, *more):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        code = main([*command.split(), *map(str, more)])
    assert code in ((0, 1) if command.startswith("gate") else (0,)), command
    return json.loads(printed.getvalue()) if "--json" in command else printed.getvalue()


def show(result, keys):
    print(json.dumps({key: result[key] for key in keys.split()}))


def commands():
    usual = "--seed 1 --rule target=9 --workers 1 --json"
    found = offjack(f"compare euchre better simple --play basic --deals 50 --swings boards {usual}")
    show(found, "game house_rules a b play seed deals points_per_hand ci95 boards teams")
    show(offjack("compare pitch ladder never --games 4 --json"), "games win_rate")
    found = offjack(f"league pitch ladder never random --play own --deals 50 --plot league.svg --force {usual}")
    show(found, "game house_rules play seed deals agents ratings ratings_ci95 points_per_hand ci95")
    Path("mine.toml").write_text(offjack("rules pitch ladder"), "utf-8")
    found = offjack(f"gate pitch mine.toml never --margin 0.5 --max-deals 500 --promote best.toml --play own {usual}")
    show(found, "candidate incumbent question test margin seed verdict deals points_per_hand ci95")
    show(offjack("gate euchre simple better --no-worse --fixed --json"), "question test verdict points_per_hand")
    assert "ladder4" in offjack("agents") and "ladder4" in offjack("agents pitch")
    show(offjack("chances euchre better --rule target=2 --plot chances.png --force --json"), "game dealers_win")

    run = "--set updates=2 --set deals=32 --set monitor_deals=8 --seed 1 --device cpu --rule target=9 --workers 1"
    for resume in "", "--resume":
        print(Path(offjack(f"train euchre play --out run {run} {resume} --config", STORED / "settings.toml")).parts[0])
    Path("few.toml").write_text("save_every = 1", "utf-8")
    show(offjack(f"exploit euchre better --out probe --deals 8 --config few.toml {run} --resume --json"), "a b deals")

    small = f"--out study --bot expert --scale 0.002 {usual}"
    for stage in "mine", "judge", "freeze", "final":
        show(offjack(f"study pitch {stage} mine.toml {small}"), "stage game seed scale bot rule_file")
    show(offjack(f"study euchre published --full --expert --scale 0.002 {usual}"), "stage")

    judge = "--bot expert --samples 16 --seed 1 --json"
    found = offjack(
        f"advise euchre --hand JcTcAs9cKd --seat 4 --up Kh --bids p,o --discard 9c --played Ac,Qc,Js {judge}"
    )
    show(found, "game seat holding so_far")
    found = offjack(f"advise euchre --hand JcThAs9cQc --seat 2 --up-card Kc --score 6-7 --rule target=9 {judge}")
    show(found, "seat holding")
    told = "--hand Kh3h --seat 3 --bids 5,p,p,p,hearts --kept 7,1,2,2 --buried 5h --played Ah,4h"
    show(offjack(f"advise pitch {told} {judge}"), "seat holding so_far")
    found = offjack(f"review boards/swing-01.egn --html review.html --force --workers 1 {judge}")
    assert {"deals", "mistakes", "points_lost", "gaps", "remarks"} <= found.keys()
    show(found, "game players final_score")

    helps = {"table": "--port --bot --seed --no-browser", **dict.fromkeys(("compare", "league", "gate"), "--ray")}
    for command, flags in (helps | dict.fromkeys(("train", "exploit", "study"), "--ray")).items():
        assert all(flag in offjack(f"{command} --help") for flag in flags.split())


def routes(name):
    client = TestClient(make_app(own_bots=["random"], judge="expert", seed=11), base_url="http://127.0.0.1:8765")
    assert client.get("/").status_code == 200
    assert {"bots", "rules", "target"} <= client.get("/api/options").json()[name].keys()
    wish = {"game": name, "partner": "basic", "opponents": "basic", "rules": {"target": 20}}
    url, hint = f"/api/games/{client.post('/api/games', json=wish).json()['key']}", None
    while not (state := client.get(url).json())["hands_played"]:
        if state["legal"]:
            hint = hint or client.get(f"{url}/hint").json()
            response = client.post(f"{url}/move", json={"clock": state["clock"], "move": state["legal"][0]})
        else:
            response = client.post(f"{url}/advance", json={"clock": state["clock"]})
        assert response.status_code == 200
    show(state, "clock players bots hands_played over winner")
    show(state["scene"], "phase dealer maker contract calls last_trick points score target")
    assert hint["options"] and client.get(f"{url}/review").json()["deals"]
    assert client.post("/api/review", content=client.get(f"{url}/record").content).json()["deals"][0]["scenes"]


def run():
    for name in GAMES:
        for part in pettingzoo_envs, batches, gymnasium_envs, positions, matches, searches, records, routes:
            print(f"# {name}: {part.__name__}")
            part(name)
    for part in advice, training, commands:
        print(f"# {part.__name__}")
        part()


if __name__ == "__main__":
    assert not os.listdir(), "run this in an empty folder"  # noqa: PTH208
    run()
