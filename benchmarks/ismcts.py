"""`best` against OpenSpiel's compiled ISMCTS bot in Euchre, at equal time, on duplicate deals.

    python benchmarks/ismcts.py DEALS

That bot cannot run on a Python game, so it plays OpenSpiel's own Euchre, in step with ours. There it sees hidden cards:
OpenSpiel's sampler keeps the true kitty and discard. Ours has a handicap too: the up-card may not be discarded.
"""

import random
import sys
import time
from collections import Counter
from typing import Any

import numpy as np
import pyspiel
from spiel import ALONE, CARDS, NAMES, WITH_PARTNER

from offjack.agents import load
from offjack.envs import euchre
from offjack.eval.stats import Mean

GAME = pyspiel.load_game("euchre")
TRIAL_SIMULATIONS, TRIAL_DEALS = 1000, 8


class Twin:
    """`env` is ours and `state` is theirs. Actions go by our names."""

    def __init__(self, env: Any, spiel_game: Any, deck: list[str], dealer: int) -> None:
        self.env, self.state, self.up_card = env, spiel_game.new_initial_state(), deck[20]
        for action in (dealer, *map(CARDS.index, deck[:21])):
            self.state.apply_action(action)
        hands = [deck[(seat - dealer) % 4 : 20 : 4] for seat in range(4)]
        env.reset(seed=0, options={"dealer": dealer, "hands": hands, "stock": deck[20:]})
        self._alone = False

    def our_legal(self) -> list[str]:
        names = self.env.game.engine.action_names(self.env.position[0])
        return [names[a] for a in np.flatnonzero(self.env.observe(self.env.agent_selection)["action_mask"])]

    def step(self, name: str) -> None:
        self.env.step(self.env.action_id(name))
        self._alone |= name.endswith(" alone")
        self.state.apply_action(NAMES.index(name.removesuffix(" alone")))
        if ALONE in self.state.legal_actions():
            self.state.apply_action(ALONE if self._alone else WITH_PARTNER)


def their_move(bot: Any, twin: Twin) -> str:
    action = bot.step(twin.state)
    if NAMES[action] in (*CARDS, "pass"):
        return NAMES[action]
    ahead = twin.state.child(action)  # OpenSpiel asks about going alone later, so look ahead to that
    if ALONE not in ahead.legal_actions():
        ahead.apply_action(bot.step(ahead))
    return NAMES[action] + (" alone" if bot.step(ahead) == ALONE else "")


def our_move(best: Any, twin: Twin) -> str:
    name = twin.env.action_name(best.choose(twin.env))
    if name == twin.up_card and CARDS.index(name) not in twin.state.legal_actions():
        values = best.values(twin.env)
        del values[twin.env.action_id(name)]
        name = twin.env.action_name(max(values, key=values.get))
    return name


def match(deals: int, simulations: int, seed: int) -> tuple[Mean, float, float]:
    """Our result, and each side's seconds for a decision."""
    best, env, rng = load("euchre", "best"), euchre.raw_env(), random.Random(seed)
    final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    bot = pyspiel.ISMCTSBot(seed, pyspiel.RandomRolloutEvaluator(1, seed), 4.0, simulations, -1, final, False, False)
    boards, seconds, moves = [], Counter[bool](), Counter[bool]()
    for _ in range(deals):
        deck, dealer, board = rng.sample(CARDS, 24), rng.randrange(4), 0.0
        for team in range(2):
            twin = Twin(env, GAME, deck, dealer)
            while not twin.state.is_terminal():
                ours, legal, start = twin.state.current_player() % 2 == team, twin.our_legal(), time.process_time()
                twin.step(legal[0] if len(legal) == 1 else our_move(best, twin) if ours else their_move(bot, twin))
                seconds[ours] += time.process_time() - start
                moves[ours] += len(legal) > 1
            board += twin.state.returns()[team] / 2
        boards.append(board)
    return Mean.of(boards), seconds[True] / moves[True], seconds[False] / moves[False]


if __name__ == "__main__":
    match(1, 10, seed=1)
    _, our_time, their_time = match(TRIAL_DEALS, TRIAL_SIMULATIONS, seed=1)
    fair = round(TRIAL_SIMULATIONS * our_time / their_time)
    result, our_time, their_time = match(int(sys.argv[1]), fair, seed=0)
    print(f"best against ISMCTS ({fair} simulations): {result.value:+.3f} ± {result.ci95:.3f} in {result.count} deals")
    print(f"{our_time * 1e3:.0f} ms a decision against {their_time * 1e3:.0f} ms")
