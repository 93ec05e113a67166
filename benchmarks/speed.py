"""Our speed beside a peer's, in one run. Use a quiet machine.

    python benchmarks/speed.py [envs] [search] [solver] [training] [command]

Rates are the best of three timings on one core, after a warm-up.
"""

import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pyspiel
import torch

from offjack.agents import load
from offjack.agents.solver import exact_rewards
from offjack.envs import GAMES, BatchEnv, load_game
from offjack.envs.aec import CardEnv
from offjack.envs.rows import PLAY, Rows
from offjack.eval import compare
from offjack.eval.pool import Pool
from offjack.train import PlaySettings
from offjack.train.ppo import PlayLearner

SPIEL = pyspiel.load_game("euchre")
BATCH = 1024


def rate(work: Callable[[], int], seconds: float = 0.5) -> float:
    """Units a second of processor time, where `work` returns how many units it did."""
    work()
    rates = []
    for _ in range(3):
        units, start = 0, time.process_time()
        while time.process_time() - start < seconds:
            units += work()
        rates.append(units / (time.process_time() - start))
    return max(rates)


def duration(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(work: str, ours: Callable[[str], float], peer: str, theirs: float) -> None:
    figures = ", ".join(f"{name} {(mine := ours(name)):,.0f}/s = {mine / theirs:.1f}x" for name in GAMES)
    print(f"{work}: {figures} ({peer}: {theirs:,.0f}/s)", flush=True)


def spiel_hands() -> int:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    for seed in range(2000):
        pyspiel.evaluate_bots(SPIEL.new_initial_state(), bots, seed)
    return 2000


def spiel_steps() -> int:
    """Players' steps only; dealing is in the time, as it is for us."""
    steps = 0
    for _ in range(50):
        state = SPIEL.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.information_state_tensor()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
    return steps


def random_hands(name: str) -> float:
    game, agent = load_game(name), load(name, "random")
    return rate(lambda: agent.play(game.deal(range(4096))) or 4096)


def batch_steps(name: str) -> float:
    """The actions are random legal ones, drawn beforehand, so that only the env is timed."""
    env, luck, script = BatchEnv(name, BATCH), np.random.default_rng(0), []
    step = env.reset(seed=0)
    for _ in range(200):
        script.append((luck.random(step.action_mask.shape) * step.action_mask).argmax(axis=1))
        step = env.step(script[-1])

    def replay() -> int:
        env.reset(seed=0)
        for actions in script:
            env.step(actions)
        return BATCH * len(script)

    return rate(replay)


def aec_steps(env: Any) -> float:
    def play() -> int:
        steps = 0
        for _ in range(50):
            env.reset()
            observation, _, over, _, _ = env.last()
            while not over:
                env.step(random.choice(observation["action_mask"].nonzero()[0]))
                observation, _, over, _, _ = env.last()
                steps += 1
        return steps

    return rate(play)


def envs() -> None:
    report("random hands", random_hands, "OpenSpiel's evaluate_bots", rate(spiel_hands))
    loop = "OpenSpiel from Python, with tensors", rate(spiel_steps)
    report("BatchEnv steps with observations", batch_steps, *loop)
    report("raw AEC env steps", lambda name: aec_steps(CardEnv(name)), *loop)


def decisions(name: str, deals: int) -> Rows:
    """The views in which `net` has a choice to make, in some hands against itself."""
    game, net, views = load_game(name), load(name, "net"), []
    rows = game.deal(range(deals))
    while len(waiting := game.skip_forced(rows)):
        views.append(game.view(rows, waiting))
        game.step(rows, net.act(views[-1]), waiting)
    return np.concatenate(views).astype(rows.dtype)


def search() -> None:
    for name in GAMES:
        best: Any = load(name, "best")
        views, forward = decisions(name, 16), [0.0]
        equals = best.game.equals(views)
        views = views[equals.max(axis=1) > (equals >= 0).argmax(axis=1)]
        best.act(views[:1])
        median = statistics.median(duration(partial(best.act, views[i : i + 1])) for i in range(len(views)))
        module = best.players[0].module
        module.register_forward_pre_hook(lambda *_, log=forward: log.append(-time.perf_counter()))
        module.register_forward_hook(lambda *_, log=forward: log.append(time.perf_counter()))
        total = duration(partial(best.act, views))
        print(
            f"best, {name}: median {median * 1e3:.0f} ms a decision; in a batch, {sum(forward) / total:.0%} in forward"
        )


def solver() -> None:
    for name in GAMES:
        game = load_game(name)
        rows = game.deal(range(2000))
        load(game, "basic").play(rows, PLAY)
        print(f"solver, {name}: {1e3 / rate(lambda g=game, r=rows: len(exact_rewards(g, r))):.3f} ms a deal")


def training() -> None:
    for name in GAMES:
        ours, theirs = our_samples(name), maskable_ppo_samples(name)
        print(f"training, {name}: {ours:,.0f} samples/s = {ours / theirs:.1f}x (MaskablePPO: {theirs:,.0f}/s)")


def our_samples(name: str) -> float:
    learner = PlayLearner(load_game(name), PlaySettings(warm_up=0), Pool(1), "cpu")
    return rate(lambda: int(learner.update(1)["batch/decisions"]))


def maskable_ppo_samples(name: str) -> float:
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    settings, make = PlaySettings(), partial(gymnasium.make, f"offjack/{name.title()}-v0")
    shapes = {"pi": list(settings.hidden), "vf": list(settings.critic_hidden)}
    options: Any = {"n_steps": 256, "batch_size": settings.minibatch, "n_epochs": 1}
    policy = {"net_arch": shapes, "activation_fn": torch.nn.ReLU}
    model = MaskablePPO("MultiInputPolicy", DummyVecEnv([make] * 16), policy_kwargs=policy, **options)
    return rate(lambda: model.learn(4096).num_timesteps)


def command() -> None:
    def seconds(*words: str, **options: Any) -> float:
        run = partial(
            subprocess.run, [Path(sys.executable).with_name("offjack"), *words], capture_output=True, check=True
        )
        return duration(partial(run, **options))

    print(f"offjack --help: {min(seconds('--help') for _ in range(3)):.2f} s")
    for name, a, b in (("euchre", "better", "simple"), ("pitch", "ladder", "never")):
        with tempfile.TemporaryDirectory() as cache:
            first, again = (seconds("compare", name, a, b, env={"NUMBA_CACHE_DIR": cache}) for _ in range(2))
        compare(name, a, b, deals=10)
        one, two = (duration(partial(compare, name, a, b, deals=10**6, workers=workers)) for workers in (1, 2))
        print(f"compare, {name}: {first:.0f} s the first time, then {again:.1f} s; two cores {one / two:.2f}x one")


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(f"{platform.machine()}, Python {platform.python_version()}, torch {torch.__version__}")
    parts = {part.__name__: part for part in (envs, search, solver, training, command)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
