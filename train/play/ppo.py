"""Masked self-play PPO (Schulman and others, 2017), with one pass over each batch and a critic that sees all hands."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from offjack.agents.base import Agent
from offjack.agents.networks.modules import ROUND, padded
from offjack.agents.networks.scorer import chunks
from offjack.agents.networks.states import evaluating
from offjack.envs.rows import Array, Rows, join
from offjack.runtime.native.jit import kernel
from offjack.train.deals import training_deals
from offjack.train.learner import Step
from offjack.train.lineup import Lineup
from offjack.train.play.learner import ActorCritic, expected
from offjack.train.play.selfplay import Decisions, play_hands
from offjack.train.settings import PlaySettings


class Minibatch(NamedTuple):
    inputs: list[Tensor]
    masks: Tensor
    critic_step: Step
    returns: Tensor
    actions: Tensor
    old_probs: Tensor
    advantages: Tensor


def steps(learner: ActorCritic, number: int) -> Iterator[Step]:
    clip = learner.settings.clip
    for batch in experience(learner, number):
        log_probs, values = learner.act(batch.inputs, batch.masks)
        ratio = log_probs.gather(1, batch.actions[:, None]).squeeze(1).exp() / batch.old_probs
        clipped = ratio.clamp(1 - clip, 1 + clip)
        gain = torch.min(ratio * batch.advantages, clipped * batch.advantages).mean()
        entropy = -expected(log_probs.softmax(1), log_probs)  # `exp` would be slow at the illegal actions
        (loss, figures), (critic_loss, more) = learner.with_entropy(number, gain, entropy), batch.critic_step
        figures |= more | {"policy/clipped": (ratio != clipped).float().mean()}
        yield learner.with_value((critic_loss + loss, figures), values, batch.returns)


def experience(learner: ActorCritic, number: int, teacher: Agent | None = None) -> Iterator[Minibatch]:
    """Play this update's hands, by the network or a teacher, and hand out their decisions in a random order."""
    work = partial(_play_shard, learner.lineup(number), teacher, learner.settings)
    rows, actions, probs, last, rewards = map(join, zip(*learner.pool.map(work, learner.shards(number)), strict=True))
    values = _all_values(learner, rows)
    estimates = advantages(values, rows["seat"] & 1, last, rewards, learner.settings.gae_lambda)
    columns = np.arange(len(rows)), values + estimates, rewards.astype(np.float32), actions, probs, estimates
    for places, targets, *rest in learner.minibatches(number, *columns, multiple=ROUND):
        inputs, masks = learner.model.inputs(rows, places.cpu().numpy(), learner.device)
        error = (learner.critic_values(rows, places.cpu().numpy(), inputs[0]) - targets).square().mean()
        figures = {"loss/critic": error, "batch/decisions": torch.tensor(len(rows))}
        yield Minibatch(inputs, masks, (error, figures), *rest)


@kernel
def advantages(values: Array, teams: Array, last: Array, rewards: Array, gae_lambda: float) -> Array:
    """Generalised advantage estimates along each hand. Values change sign where the turn changes teams."""
    estimates = np.empty(len(values), np.float32)
    for i in range(len(values) - 1, -1, -1):
        if last[i]:
            estimates[i] = rewards[i] - values[i]
        else:
            sign = 1 if teams[i + 1] == teams[i] else -1
            estimates[i] = sign * (values[i + 1] + gae_lambda * estimates[i + 1]) - values[i]
    return estimates


def _all_values(learner: ActorCritic, rows: Rows) -> Array:
    values = []
    with evaluating(learner.critic):
        for places in chunks(padded(np.arange(len(rows)))):
            observations = learner.game.observe(rows, places, size=learner.model.observation_size)[0]
            values.append(learner.critic_values(rows, places, torch.from_numpy(observations).to(learner.device)))
    return torch.cat(values).cpu().numpy()[: len(rows)]


def _play_shard(lineup: Lineup, teacher: Agent | None, settings: PlaySettings, numbers: range) -> Decisions:
    return play_hands(
        lineup.seat(settings.seed, numbers), teacher, training_deals(lineup.network.game, settings, numbers)
    )
