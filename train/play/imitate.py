"""The warm-up: the network copies a teacher (behaviour cloning), while the critic learns the teacher's values."""

from collections.abc import Iterator

import torch

from offjack.train.learner import Step
from offjack.train.play.learner import ActorCritic
from offjack.train.play.ppo import experience

SMOOTHING = 0.1  # of a teacher's advice, so that PPO begins with every action still in reach


def steps(learner: ActorCritic, number: int) -> Iterator[Step]:
    """With no teacher, the network stands still and only the critic learns."""
    for batch in experience(learner, number, learner.teacher):
        if not learner.teacher:
            yield batch.critic_step
            continue
        (log_probs, values), (critic_loss, figures) = learner.act(batch.inputs, batch.masks), batch.critic_step
        advised = log_probs.gather(1, batch.actions[:, None]).squeeze(1)
        loss = -torch.lerp(advised, (log_probs * batch.masks).sum(1) / batch.masks.sum(1), SMOOTHING).mean()
        yield learner.with_value((critic_loss + loss, figures | {"loss/imitation": loss}), values, batch.returns)
