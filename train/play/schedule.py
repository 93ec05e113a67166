"""Which algorithm each update of `train GAME play` uses. By default, 95% of them look ahead."""

from collections import defaultdict
from itertools import product

import numpy as np

from offjack.train.play import imitate, lookahead, ppo
from offjack.train.play.learner import ActorCritic


class PlayLearner(ActorCritic):
    def update(self, number: int) -> dict[str, float]:
        settings, figures = self.settings, defaultdict(list)
        if number == settings.warm_up:  # imitation's gradients were far larger, and would drown the next ones
            for optimizer, weights in product(self.optimizers.values(), self.modules["network"].parameters()):
                optimizer.state.pop(weights, None)
        looks_ahead = number >= round(settings.updates * (1 - settings.look_ahead))
        steps = imitate.steps if number < settings.warm_up else lookahead.steps if looks_ahead else ppo.steps
        for loss, notes in steps(self, number):
            self.descend(loss, settings.max_gradient)
            for name, value in notes.items():
                figures[name].append(float(value.detach()))
        return {name: float(np.mean(values)) for name, values in figures.items()}
