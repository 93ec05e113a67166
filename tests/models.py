"""Users' models, as the tests name them: `models:Residual`."""

import torch
from torch import nn

from offjack.envs import token_count


class Residual(nn.Module):
    """With all that makes resuming hard: dropout, running statistics, an integer buffer and a lazy layer."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.stem = nn.LazyLinear(24)
        self.block = nn.Sequential(nn.Linear(24, 24), nn.BatchNorm1d(24), nn.ReLU(), nn.Dropout(0.1))
        self.policy, self.value = nn.Linear(24, actions), nn.Linear(24, 1)

    def forward(self, observation):
        signal = self.stem(observation)
        signal = signal + self.block(signal)
        return self.policy(signal), self.value(signal)


class Recurrent(nn.Module):
    def __init__(self, observation_size, actions):
        super().__init__()
        self.tokens, self.gru = nn.Embedding(token_count(actions), 8), nn.GRU(8, 8, batch_first=True)
        self.policy = nn.Linear(observation_size + 8, actions)

    def forward(self, observation, history):
        states = self.gru(self.tokens(history))[0] * (history > 0)[:, :, None]
        return self.policy(torch.cat([observation, states.sum(1)], 1))


class Leaky(nn.Module):
    """A bare GRU takes a batch for one sequence."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.gru = nn.GRU(observation_size, actions)

    def forward(self, observation):
        return self.gru(observation)[0]


def plain(observation_size, actions):
    return nn.Sequential(nn.Linear(observation_size, 16), nn.ReLU(), nn.Linear(16, actions))


def too_narrow(observation_size, actions):
    return nn.Linear(observation_size, actions - 1)


def no_module(observation_size, actions):
    return [observation_size, actions]
