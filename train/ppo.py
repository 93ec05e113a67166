"""Masked self-play PPO over the whole hand. One network sits in every seat; its critic sees all hands.

A run has up to three parts: a warm-up that copies a teacher, PPO, and a finish that looks ahead.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from offjack.agents.base import Agent
from offjack.agents.network import ROUND, Network, evaluating, mlp, module_of, padded
from offjack.agents.perceptron import Perceptron
from offjack.agents.registry import load
from offjack.agents.scorer import chunks
from offjack.envs.errors import InputError, quote
from offjack.envs.rows import SEATS, Array, Rows, join
from offjack.eval.pool import shards
from offjack.train.lookahead import look_ahead
from offjack.train.loop import Learner, training_deals
from offjack.train.muon import Muon
from offjack.train.selfplay import Decisions, advantages, hidden_hands, play_hands
from offjack.train.settings import PlaySettings

SHARD = 2048
ILLEGAL = -1e4  # finite, so that an illegal action's share of the entropy is 0 and not NaN
SMOOTHING = 0.1  # of a teacher's advice, so that PPO begins with every action still in reach

Step = tuple[Tensor, dict[str, Tensor]]
"""The loss of one minibatch, and figures for the curves."""


class Critic(nn.Module):
    """The worth of a position to the team about to act."""

    def __init__(self, observation_size: int, cards: int, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.body = mlp(observation_size, hidden, 1)
        self.other_hands = nn.Linear((SEATS - 1) * cards, hidden[0], bias=False)

    def forward(self, observations: Tensor, other_hands: Tensor) -> Tensor:
        first, *rest = self.body
        signal = torch.addmm(first(observations), other_hands, self.other_hands.weight.T)
        for layer in rest:
            signal = layer(signal)
        return signal.squeeze(1)


class PlayLearner(Learner[PlaySettings]):
    stage, decides = "play", "everything"

    def build(self) -> dict[str, nn.Module]:
        game, settings = self.game, self.settings
        self.precision = _precision(settings.precision, self.device)
        self.teacher = load(game, settings.teacher) if settings.teacher and settings.warm_up else None
        self.opponent = load(game, settings.opponent) if settings.opponent else None
        network: nn.Module = mlp(game.observation_size, settings.hidden, game.actions)
        if settings.start_from:
            start = load(game, settings.start_from)
            if not isinstance(start, Perceptron):
                raise InputError(f"{quote(start.name)} is no checkpoint of `train play`: make it the teacher instead")
            network = module_of(start)
        return {
            "network": network,
            "critic": Critic(game.observation_size, game.engine.card_actions, settings.critic_hidden),
        }

    def build_optimizers(self) -> dict[str, torch.optim.Optimizer]:
        """Muon for the matrices that feed a hidden layer, and Adam for the rest."""
        outputs = [[*body.children()][-1] for body in self.modules.modules() if isinstance(body, nn.Sequential)]
        matrices = [part.weight for part in self.modules.modules() if type(part) is nn.Linear and part not in outputs]
        others = [w for w in self.modules.parameters() if not any(w is matrix for matrix in matrices)]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return {
            "adam": torch.optim.AdamW(others, rate, weight_decay=decay, fused=True),
            "muon": Muon(matrices, rate, decay, self.precision),
        }

    def agent(self) -> Agent:
        return self.snapshot() if self.device.type == "cpu" else Network(self.game, self.modules["network"])

    def rival(self) -> Agent:
        return self.opponent or super().rival()

    def update(self, number: int) -> dict[str, float]:
        settings, figures = self.settings, defaultdict(list)
        if number == settings.warm_up:  # imitation's gradients were far larger, and would drown the next ones
            for optimizer, weights in product(self.optimizers.values(), self.modules["network"].parameters()):
                optimizer.state.pop(weights, None)
        looks_ahead = number >= max(round(settings.updates * (1 - settings.look_ahead)), settings.warm_up)
        for loss, notes in self._look_ahead(number) if looks_ahead else self._ppo(number):
            self.descend(loss, settings.max_gradient)
            for name, value in notes.items():
                figures[name].append(float(value.detach()))
        return {name: float(np.mean(values)) for name, values in figures.items()}

    def _ppo(self, number: int) -> Iterator[Step]:
        """One pass over a batch of hands. During the warm-up, the network copies the teacher or stands still."""
        settings, warming_up = self.settings, number < self.settings.warm_up
        work = partial(_play_shard, self.agent(), self.opponent, self.teacher if warming_up else None, settings)
        rows, actions, chances, last, rewards = map(join, zip(*self.pool.map(work, self._shards(number)), strict=True))
        values = self._values(rows)
        advantage = advantages(values, rows["seat"] & 1, last, rewards, settings.gae_lambda)

        columns = np.arange(len(rows)), actions, chances, advantage, values + advantage
        for places, action, old_chance, gain, target in self.minibatches(number, *columns, multiple=ROUND):
            observations, masks = self._observe(rows, places.cpu().numpy())
            error = (self._criticise(rows, places.cpu().numpy(), observations) - target).square().mean()
            notes = {"loss/critic": error, "batch/decisions": torch.tensor(len(rows))}
            if warming_up and not self.teacher:
                yield error, notes
                continue
            log_chances = self._log_chances(observations, masks)
            log_chance = log_chances.gather(1, action[:, None]).squeeze(1)
            if warming_up:
                loss = -torch.lerp(log_chance, (log_chances * masks).sum(1) / masks.sum(1), SMOOTHING).mean()
                yield error + loss, notes | {"loss/imitation": loss}
                continue
            ratio = log_chance.exp() / old_chance
            clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
            loss, more = self._with_entropy(number, torch.min(ratio * gain, clipped * gain).mean(), log_chances)
            yield error + loss, notes | more | {"policy/clipped": (ratio != clipped).float().mean()}

    def _look_ahead(self, number: int) -> Iterator[Step]:
        """The policy gradient over all actions at once."""
        work = partial(_look_ahead_shard, self.agent(), self.opponent, self.settings)
        rows, gains = map(join, zip(*self.pool.map(work, self._shards(number)), strict=True))
        for places, gain in self.minibatches(number, np.arange(len(rows)), gains, multiple=ROUND):
            log_chances = self._log_chances(*self._observe(rows, places.cpu().numpy()))
            yield self._with_entropy(number, _expected(log_chances, gain), log_chances)

    def _with_entropy(self, number: int, gain: Tensor, log_chances: Tensor) -> Step:
        entropy = -_expected(log_chances, log_chances)
        loss = -gain - self.anneal(number, self.settings.entropy, self.settings.last_entropy) * entropy
        return loss, {"loss/policy": loss, "policy/entropy": entropy}

    def _log_chances(self, observations: Tensor, masks: Tensor) -> Tensor:
        return self._run("network", observations).masked_fill(~masks, ILLEGAL).log_softmax(1)

    def _shards(self, number: int) -> Iterator[range]:
        return shards(self.settings.deals, SHARD, number * self.settings.deals)

    def _observe(self, rows: Rows, places: Array) -> tuple[Tensor, Tensor]:
        observations, masks = (torch.from_numpy(part).to(self.device) for part in self.game.observe(rows, places))
        return observations.to(self.precision), masks.view(torch.bool)

    def _run(self, module: str, *inputs: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            return self.modules[module](*inputs).float()

    def _criticise(self, rows: Rows, places: Array, observations: Tensor) -> Tensor:
        other_hands = torch.from_numpy(hidden_hands(self.game, rows.take(places))).to(self.device)
        return self._run("critic", observations, other_hands)

    def _values(self, rows: Rows) -> Array:
        with evaluating(self.modules["critic"]):
            parts = chunks(padded(np.arange(len(rows))))
            values = [self._criticise(rows, places, self._observe(rows, places)[0]) for places in parts]
        return torch.cat(values).cpu().numpy()[: len(rows)]


def _precision(setting: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the processor has it, since the backward pass is then about twice as fast."""
    if setting != "auto":
        return getattr(torch, setting)
    abilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases of torch cannot tell
    has_it = device.type == "cpu" and (abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.bfloat16 if has_it else torch.float32


def _expected(log_chances: Tensor, values: Tensor) -> Tensor:
    """The mean over decisions of a value under the policy. `exp` would be slow at the illegal actions."""
    return (log_chances.softmax(1) * values).sum(1).mean()


def _play_shard(
    network: Agent, opponent: Agent | None, teacher: Agent | None, settings: PlaySettings, numbers: range
) -> Decisions:
    return play_hands(network, teacher, opponent, training_deals(network.game, settings, numbers))


def _look_ahead_shard(
    network: Agent, opponent: Agent | None, settings: PlaySettings, numbers: range
) -> tuple[Rows, Array]:
    luck = np.random.default_rng([settings.seed, numbers.start, 2])
    return look_ahead(network, opponent, training_deals(network.game, settings, numbers), luck)
