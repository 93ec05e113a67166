"""Other libraries' card games, played at random."""

import random
from functools import partial
from typing import Any

import pettingzoo
import pyspiel
from timing import Work

SPIEL = pyspiel.load_game("euchre")


def spiel_hands() -> int:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    for seed in range(2000):
        pyspiel.evaluate_bots(SPIEL.new_initial_state(), bots, seed)
    return 2000


def spiel_steps(game: Any = SPIEL, show: str | None = "information_state_tensor") -> int:
    """Players' steps only; dealing is in the time, as it is for us. `show` names what each player is shown."""
    steps = 0
    for _ in range(50):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                if show:
                    getattr(state, show)()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
    return steps


def aec_steps(env: Any) -> int:
    steps = 0
    for _ in range(50):
        env.reset()
        observation, _, over, _, _ = env.last()
        while not over:
            env.step(random.choice(observation["action_mask"].nonzero()[0]))
            observation, _, over, _, _ = env.last()
            steps += 1
    return steps


def rlcard_steps(env: Any) -> int:
    steps = 0
    for _ in range(10):
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            steps += 1
    return steps


def card_envs() -> dict[str, Work]:
    import rlcard

    names = "leduc_holdem-v4", "texas_holdem-v4"
    envs = {name: pettingzoo.make("aec", f"classic/{name}").unwrapped for name in names}
    works: dict[str, Work] = {f"PettingZoo's {name}": partial(aec_steps, env) for name, env in envs.items()}
    return works | {"RLCard's bridge": partial(rlcard_steps, rlcard.make("bridge"))}
