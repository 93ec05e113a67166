"""Agents that give every action a logit."""

import shlex
import warnings
from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.choices import best_legal, legal_softmax
from offjack.agents.pooling import pooling_of
from offjack.agents.settled import play_for_results
from offjack.envs.game import Game, load_game
from offjack.envs.rows import SEATS, Array, Rows
from offjack.runtime.errors import InputError
from offjack.runtime.options import Value, spell_pairs

CHUNK = 1024  # positions scored at a time: enough to hide a call's overhead, few enough to stay in the cache
HABITS = "bids_only", "value_leaf", "pools_equals"
_FINE_TUNING = "--set updates=200 --set learning_rate=1e-3"

Reading = Callable[[Array, Array, Array], Array]
"""(places, logits, action masks) -> an answer for each position"""


class Scorer(Agent):
    """Takes the legal action with the highest logit. Its policy is their softmax.

    It reads the first `observation_size` features. `trained_under` is the house rules that it learned, if known.
    """

    shard_size = 2048
    bids_only = False
    pools_equals = False
    """Whether it takes the likeliest pool of equal actions instead. That is right only if the logits are a policy's."""

    def __init__(self, game: Game, name: str, observation_size: int, trained_under: Mapping[str, Value] | None) -> None:
        super().__init__(game, name)
        self.observation_size, self.trained_under = observation_size, trained_under or {}
        self._rules_checked: set[bytes] = set()
        self._warned = False

    @abstractmethod
    def score(self, rows: Rows, which: Array) -> tuple[Array, Array]:
        """The logits and the action masks of one or more positions, from the observation of the seat to act."""

    @abstractmethod
    def value(self, rows: Rows, which: Array) -> Array:
        """The value head's outputs, likewise. It is asked only if `has_values`."""

    def values_in(self, rows: Rows, which: Array) -> Array:
        if not self.has_values:
            return super().values_in(rows, which)
        return np.concatenate([np.empty(0, np.float32), *(self.value(rows, chunk) for chunk in chunks(which))])

    def act(self, views: Rows) -> Array:
        return self.act_in(views, np.arange(len(views)))

    def policy(self, views: Rows) -> Array:
        return self.policy_in(views, np.arange(len(views)))

    # An observation is made from the view of the seat to act, so positions need no hiding first.
    def act_in(self, rows: Rows, which: Array) -> Array:
        if self.pools_equals:
            return self.read(partial(pooling_of(self.game.engine).favourites, rows), rows, which)
        return self.read(lambda _, logits, masks: best_legal(logits, masks), rows, which)

    def policy_in(self, rows: Rows, which: Array) -> Array:
        return self.read(lambda _, logits, masks: legal_softmax(logits, masks), rows, which)

    def logits(self, views: Rows) -> Array:
        """[views, actions]. Those of illegal actions mean nothing."""
        return self.read(lambda _, logits, __: logits, views, np.arange(len(views)))

    def finish(self, rows: Rows) -> None:
        play_for_results(rows, [self], np.zeros(SEATS, np.int8))

    def read(self, reading: Reading, rows: Rows, which: Array) -> Array:
        which, shape = np.asarray(which, np.int64), (0, self.game.actions)
        if not len(which):
            return reading(which, np.empty(shape, np.float32), np.empty(shape, np.int8))
        parts = []
        for chunk in chunks(which):
            logits, masks = self.score(rows, chunk)
            if np.isnan(logits.min()):
                raise InputError(f"{self.name} returned NaN: expected a finite logit for each action")
            parts.append(reading(chunk, logits, masks))
        self._mention_other_rules(rows[which[0] :])
        return np.concatenate(parts)

    def _mention_other_rules(self, views: Rows) -> None:
        """Once, with the command that mends it."""
        if not self.trained_under or (codes := views["rules"][0].tobytes()) in self._rules_checked:
            return
        self._rules_checked.add(codes)
        game = load_game(self.game.engine, **self.game.rules_of(self.game.check(views[:1])))
        changed = {
            name: game.rules[name] for name, old in self.trained_under.items() if game.rules.get(name, old) != old
        }
        changed.pop("target", None)
        if changed and not self._warned:
            self._warned, trained = True, spell_pairs({name: self.trained_under[name] for name in changed})
            fault = f"{self.name} was trained under {trained}, not {spell_pairs(changed)}, and may play worse"
            rules = [word for pair in game.changed_rules.items() for word in ("--rule", spell_pairs(dict([pair])))]
            words = [game.name, "bidding" if self.bids_only else "play", "--out", "runs/tuned", *rules]
            command = f"offjack train {shlex.join([*words, '--set', f'start_from={self.name}'])} {_FINE_TUNING}"
            warnings.warn(
                fault if self.name.lower().endswith(".onnx") else f"{fault}; to fine-tune it: {command}", stacklevel=2
            )


def chunks(places: Array) -> list[Array]:
    return [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]
