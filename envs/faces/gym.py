"""The Gymnasium faces: the learner holds seat 0, and the other three seats are played for it."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from offjack.envs.episodes import Episodes
from offjack.envs.faces.render import RENDER_MODES
from offjack.envs.faces.single import ONLY_SLOT, SingleEnv
from offjack.envs.faces.spaces import observation_space
from offjack.envs.game import Game
from offjack.envs.kernels import ILLEGAL
from offjack.envs.rows import DONE, Array, Rows, put
from offjack.runtime.errors import InputError
from offjack.runtime.options import Option

LEARNER = 0
ON_ILLEGAL = Option("illegal", "raise", ("raise", "forfeit"))
MAX_REDEALS = 1000

PlayOthers = Callable[[Rows], None]
"""Plays positions on, in place, until the learner has a decision or the hand is over."""
Observation = dict[str, Array]


class SeatEnv(SingleEnv, gymnasium.Env[Any, Any]):
    """An episode in which the learner would never act, as when partner goes alone at once, is passed over."""

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: Game, others: PlayOthers, episode: str, illegal: str, render_mode: str | None) -> None:
        SingleEnv.__init__(self, game, episode, render_mode)
        self.observation_space, self.action_space = observation_space(game), Discrete(game.actions)
        self._others, self._forfeits = others, ON_ILLEGAL.read(illegal) == "forfeit"
        self._over = True

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        gymnasium.Env.reset(self, seed=seed)
        for attempt in range(MAX_REDEALS):
            self._deal(None if attempt else seed, options)
            if not len(_play_on(self._episodes, self._others)[0]):
                self._over = False
                return self._shown(), {}
        raise InputError("player_0 never gets a decision in this deal: change the options or the other seats")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise InputError("no episode is under way: call reset() first")
        if self._take(action) == ILLEGAL:
            if not self._forfeits:
                raise self.game.illegal(self._episodes.rows, 0, action)
            reward, cut_short, self._over = _forfeit(self._episodes, ONLY_SLOT), False, True
        else:
            over, rewards, cut = _play_on(self._episodes, self._others)
            reward, cut_short, self._over = float(rewards.sum()), bool(cut.any()), bool(len(over))
        return self._shown(), reward, self._over and not cut_short, cut_short, {}

    def action_masks(self) -> Array:
        """Which actions are legal, as MaskablePPO asks."""
        _check_dealt(self._dealt)
        return self._observe(LEARNER)["action_mask"].view(np.bool_)

    def _shown(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return self._observe(LEARNER)


class SeatVectorEnv(VectorEnv):
    """Many `SeatEnv`s on the compiled batch. A step that ends an episode returns the next one's first observation."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.SAME_STEP}  # type: ignore[misc]

    def __init__(self, game: Game, others: PlayOthers, episode: str, illegal: str, num_envs: int) -> None:
        self.game = game
        self._episodes = Episodes(game, num_envs, episode, seed=None)
        self._others, self._forfeits = others, ON_ILLEGAL.read(illegal) == "forfeit"
        self._dealt = False
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = observation_space(game), Discrete(game.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            raise InputError("the vector env takes no options: use gymnasium.make for set deals")
        self._episodes.reseed(seed)
        super().reset(seed=seed)
        self._begin(np.arange(self.num_envs))
        self._dealt = True
        return self._observe(self._episodes.rows), {}

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        _check_dealt(self._dealt)
        episodes, actions = self._episodes, np.asarray(actions)
        rewards, (ended, truncated) = np.zeros(self.num_envs), np.zeros((2, self.num_envs), np.bool_)
        legal = np.ones(self.num_envs, np.bool_)
        if self._forfeits and actions.shape == legal.shape and actions.dtype.kind in "iu":
            legal = (self.action_masks() & (actions[:, None] == np.arange(self.game.actions))).any(axis=1)
            self.game.step(episodes.rows, actions[legal], np.flatnonzero(legal))
        else:
            self.game.step(episodes.rows, actions)
        over, rewards_there, cut_short = _play_on(episodes, self._others)
        rewards[over], truncated[over], ended[over] = rewards_there, cut_short, True
        rewards[~legal], ended[~legal] = _forfeit(episodes, np.flatnonzero(~legal)), True
        slots = np.flatnonzero(ended)
        infos = self._final(slots, ended) if len(slots) else {}
        self._begin(slots)
        return self._observe(episodes.rows), rewards, ended & ~truncated, truncated, infos

    def action_masks(self) -> Array:
        """Which actions are legal in each slot."""
        _check_dealt(self._dealt)
        return self.game.legal(self._episodes.rows)

    def _begin(self, slots: Array) -> None:
        for _ in range(MAX_REDEALS):
            if not len(slots):
                return
            self._episodes.begin(slots)
            slots = _play_on(self._episodes, self._others, slots)[0]
        raise InputError("player_0 never gets a decision: change the other seats")

    def _observe(self, rows: Rows) -> Observation:
        observations, masks = self.game.observe(rows, seat=LEARNER)
        return {"observation": observations, "action_mask": masks}

    def _final(self, slots: Array, ended: Array) -> dict[str, Any]:
        last, final = self._observe(self._episodes.rows.take(slots)), np.full(self.num_envs, None)
        pairs = zip(last["observation"], last["action_mask"], strict=True)
        final[slots] = [{"observation": observation, "action_mask": mask} for observation, mask in pairs]
        return {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended.copy()}


def _check_dealt(dealt: bool) -> None:
    if not dealt:
        raise InputError("no cards are dealt yet: call reset() first")


def _play_on(episodes: Episodes, others: PlayOthers, slots: Array | None = None) -> tuple[Array, Array, Array]:
    """Play until the learner must act or the episode is over, across hands if need be. Returns as `settle` does."""
    slots, settled = np.arange(episodes.size) if slots is None else slots, []
    while len(slots):
        rows = episodes.rows.take(slots)
        others(rows)
        put(episodes.rows, slots, rows)
        finished = slots[rows["phase"] == DONE]
        settled.append(episodes.settle(finished))
        slots = finished[episodes.rows["phase"][finished] != DONE]
    over, rewards, cut_short = map(np.concatenate, zip(*settled, strict=True))
    order = np.argsort(over)
    return over[order], rewards[order], cut_short[order]


def _forfeit(episodes: Episodes, slots: Array) -> float:
    """End these episodes at the worst reward there is, so that cheating never pays."""
    episodes.rows["phase"][slots] = DONE
    return -1.0 if episodes.whole_games else -float(episodes.game.engine.max_reward)
