"""Masked self-play PPO over the whole hand. One network sits in every seat; its critic sees all hands."""

from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from offjack.agents.base import Agent
from offjack.agents.network import CHUNK, Network, evaluating, mlp
from offjack.agents.registry import load
from offjack.envs.errors import InputError, quote
from offjack.envs.rows import SEATS, Array
from offjack.eval.pool import shards
from offjack.train.loop import Learner, training_deals
from offjack.train.selfplay import Decisions, advantages, hidden_hands, play_hands
from offjack.train.settings import PlaySettings

SHARD = 1024
ILLEGAL = -1e4  # finite, so that an illegal action's share of the entropy is 0 and not NaN
SMOOTHING = 0.1  # of a teacher's advice, so that PPO begins with every action still in reach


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
        self.teacher = load(game, settings.teacher) if settings.teacher and settings.warm_up else None
        self.opponent = load(game, settings.opponent) if settings.opponent else None
        network: nn.Module = mlp(game.observation_size, settings.hidden, game.actions)
        if settings.start_from:
            start = load(game, settings.start_from)
            if not (isinstance(start, Network) and start.trained_under):
                raise InputError(f"{quote(start.name)} is no checkpoint of `train play`: make it the teacher instead")
            network = start.module
        return {
            "network": network,
            "critic": Critic(game.observation_size, game.engine.card_actions, settings.critic_hidden),
        }

    def agent(self) -> Network:
        return Network(self.game, self.modules["network"])

    def rival(self) -> Agent:
        return self.opponent or super().rival()

    def update(self, number: int) -> dict[str, float]:
        settings, warming_up = self.settings, number < self.settings.warm_up
        work = partial(_play_shard, self.agent(), self.teacher if warming_up else None, self.opponent, settings)
        played = list(self.pool.map(work, shards(settings.deals, SHARD, number * settings.deals)))
        rows = np.concatenate([part.rows.view(np.int8) for part in played]).view(self.game.engine.row)
        actions, chances, last, rewards = (np.concatenate(part) for part in list(zip(*played, strict=True))[1:])
        values = self._values(rows)
        advantage = advantages(values, rows["seat"] & 1, last, rewards, settings.gae_lambda)
        bonus = self.anneal(number, settings.entropy, settings.last_entropy)
        if number == settings.warm_up:  # imitation's gradients were far larger, and would hold Adam back
            for weights in self.modules["network"].parameters():
                self.optimizer.state.pop(weights, None)

        figures = defaultdict(list)
        batches = self.minibatches(number, np.arange(len(rows)), actions, chances, advantage, values + advantage)
        for places, action, old_chance, gain, target in batches:
            observations, masks, other_hands = self._inputs(rows.take(places.cpu().numpy()))
            losses = {"loss/critic": (self.modules["critic"](observations, other_hands) - target).square().mean()}
            if self.teacher or not warming_up:
                log_chances = self.modules["network"](observations).masked_fill(~masks, ILLEGAL).log_softmax(1)
                log_chance = log_chances.gather(1, action[:, None]).squeeze(1)
                if warming_up:
                    spread = (log_chances * masks).sum(1) / masks.sum(1)
                    losses["loss/imitation"] = -torch.lerp(log_chance, spread, SMOOTHING).mean()
                else:
                    ratio = log_chance.exp() / old_chance
                    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                    entropy = -(log_chances.exp() * log_chances).sum(1).mean()
                    losses["loss/policy"] = -torch.min(ratio * gain, clipped * gain).mean() - bonus * entropy
                    figures["policy/entropy"].append(entropy.detach())
                    figures["policy/clipped"].append((ratio != clipped).float().mean())
            self.optimizer.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            nn.utils.clip_grad_norm_(self.modules.parameters(), settings.max_gradient, foreach=True)
            self.optimizer.step()
            for name, loss in losses.items():
                figures[name].append(loss.detach())
        return {name: torch.stack(parts).mean().item() for name, parts in figures.items()} | {"decisions": len(rows)}

    def _inputs(self, rows: Array) -> tuple[Tensor, ...]:
        observations, masks = self.game.observe(rows)
        arrays = observations, masks.view(np.bool_), hidden_hands(self.game, rows)
        return tuple(torch.from_numpy(array).to(self.device) for array in arrays)

    def _values(self, rows: Array) -> Array:
        critic, values = self.modules["critic"], []
        with evaluating(critic):
            for start in range(0, len(rows), CHUNK):
                observations, _, other_hands = self._inputs(rows[start : start + CHUNK])
                values.append(critic(observations, other_hands).cpu().numpy())
        return np.concatenate(values)


def _play_shard(
    network: Network, teacher: Agent | None, opponent: Agent | None, settings: PlaySettings, numbers: range
) -> Decisions:
    return play_hands(network, teacher, opponent, training_deals(network.game, settings, numbers))
