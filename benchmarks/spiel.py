"""One Euchre hand, played in offjack and in OpenSpiel side by side. Run it to check many random deals.

    python benchmarks/spiel.py 1000000

OpenSpiel differs in two ways: its dealer discards before the maker says "alone", and may not discard the up-card.
"""

import random
import sys
from typing import Any

import numpy as np
import pyspiel

from offjack.envs import euchre

CARDS = [rank + suit for rank in "9TJQKA" for suit in "CDHS"]
NAMES = [*CARDS, "pass", "clubs", "diamonds", "hearts", "spades", "alone", "with partner"]
ALONE, WITH_PARTNER = NAMES.index("alone"), NAMES.index("with partner")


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


def check_deals(deals: int, seed: int = 0, stick_the_dealer: bool = True) -> int:
    """Play random deals in lockstep, and return the number of steps. Any disagreement raises."""
    env = euchre.raw_env(stick_the_dealer=stick_the_dealer)
    spiel_game = pyspiel.load_game("euchre", {"stick_the_dealer": stick_the_dealer})
    luck, steps = random.Random(seed), 0
    for deal in range(deals):
        twin, shyness = Twin(env, spiel_game, luck.sample(CARDS, 24), luck.randrange(4)), luck.random()
        while not twin.state.is_terminal():
            assert env.agent_selection == f"player_{twin.state.current_player()}", deal
            ours, theirs = twin.our_legal(), [NAMES[action] for action in twin.state.legal_actions()]
            if len(ours) == 6 and ours[0] in CARDS:
                ours.remove(twin.up_card)
            theirs += [f"{name} alone" for name in theirs if name not in CARDS and name != "pass"]
            assert sorted(ours) == sorted(theirs), deal
            twin.step("pass" if "pass" in ours and luck.random() < shyness else luck.choice(ours))
            steps += 1
        assert all(env.terminations.values()), deal
        assert list(env.rewards.values()) == twin.state.returns(), deal
    return steps


if __name__ == "__main__":
    count = int(sys.argv[1])
    print(f"{count:,} deals and {check_deals(count, seed=1):,} steps agree in turn, legal moves and score")
