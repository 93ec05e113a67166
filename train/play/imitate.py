"""The warm-up: the network copies a teacher (behaviour cloning), while PPO's critic learns the teacher's values."""

import torch

from offjack.train.batches import Minibatch
from offjack.train.learner import Loss
from offjack.train.play.learner import PolicyLearner
from offjack.train.play.ppo import Decisions, with_critic

SMOOTHING = 0.1  # of a teacher's advice, so that every action stays in reach


def loss(learner: PolicyLearner, minibatch: Minibatch[Decisions]) -> Loss:
    """With no teacher, the network stands still and only the critic learns."""
    targets, masks = minibatch.targets, minibatch.masks
    if not learner.teacher:
        return with_critic(learner, (targets.returns.new_zeros(()), {}), minibatch)
    log_probs, values = learner.act(minibatch)
    advised = log_probs.gather(1, targets.actions[:, None]).squeeze(1)
    surprise = -torch.lerp(advised, (log_probs * masks).sum(1) / masks.sum(1), SMOOTHING).mean()
    copying = learner.with_value((surprise, {"loss/imitation": surprise}), values, targets.returns)
    return with_critic(learner, copying, minibatch)
