"""Which algorithm each update of `train GAME play` uses. By default, 95% of them look ahead."""

from collections.abc import Iterator
from itertools import product

from offjack.train.learner import Step
from offjack.train.play import imitate, lookahead, ppo
from offjack.train.play.learner import ActorCritic


class PlayLearner(ActorCritic):
    def steps(self, number: int) -> Iterator[Step]:
        settings = self.settings
        if number < settings.warm_up:
            return imitate.steps(self, number)
        if number == settings.warm_up:  # imitation's gradients were far larger, and would drown the next ones
            for optimizer, weights in product(self.optimizers.values(), self.model.module.parameters()):
                optimizer.state.pop(weights, None)
        looks_ahead = number >= round(settings.updates * (1 - settings.look_ahead))
        return lookahead.steps(self, number) if looks_ahead else ppo.steps(self, number)
