"""Which algorithm each update of `train GAME play` uses. By default, all of them look ahead."""

from functools import partial
from itertools import product

from offjack.train.learner import Algorithm
from offjack.train.play import imitate, lookahead, ppo
from offjack.train.play.learner import PolicyLearner

EARLY_EXPLORATION = 0.01  # while the cards are played badly, good bids look bad, and would die out


class PlayLearner(PolicyLearner):
    def algorithm(self, number: int) -> Algorithm:
        settings, judge = self.settings, partial(ppo.add_advantages, self) if self.critic else None
        if number < self.warm_up:
            return Algorithm(partial(ppo.play_hands, self.teacher), partial(imitate.loss, self), judge)
        if number < round(settings.updates * (1 - settings.look_ahead)):
            return Algorithm(partial(ppo.play_hands, None), partial(ppo.loss, self, number), judge)
        exploration = max(settings.exploration or 0, EARLY_EXPLORATION if number < settings.ramp_up else 0)
        play = partial(lookahead.look_ahead, exploration=exploration, idle_share=settings.idle_share)
        return Algorithm(play, partial(lookahead.loss, self, number, exploration))

    def update(self, number: int) -> dict[str, float]:
        if number == self.warm_up:  # imitation's gradients were far larger, and would drown the next ones
            for optimizer, weights in product(self.optimizers.values(), self.model.module.parameters()):
                optimizer.state.pop(weights, None)
        return super().update(number)
