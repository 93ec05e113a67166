"""A user's module is left as it was found, and comes back from a checkpoint only as the model that it is."""

import shutil
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from offjack.agents import load, save_checkpoint, to_torch
from offjack.agents.networks.checkpoint import read_tensors, write_tensors
from offjack.agents.networks.states import evaluating
from offjack.agents.shipped import network_files
from offjack.envs import InputError, load_game
from offjack.eval import compare

EUCHRE = load_game("euchre")
SIZES = EUCHRE.observation_size, EUCHRE.actions


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


class Caching(nn.Linear):
    scale = None

    def forward(self, observation):
        if self.scale is None:
            self.scale = torch.linspace(1, 2, self.out_features)
        return super().forward(observation) * self.scale


class Adapted(nn.Linear):
    """As a LoRA layer does, it folds its adapter into its weights while it is in eval mode."""

    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.adapter, self.merged = nn.Parameter(torch.full((outputs,), 0.5)), False

    def train(self, mode=True):
        if self.merged == mode:
            self.bias.data += -self.adapter.data if mode else self.adapter.data
            self.merged = not mode
        return super().train(mode)

    def forward(self, observation):
        return super().forward(observation) + (0 if self.merged else self.adapter)


@pytest.mark.parametrize("make", [Caching, Adapted, lambda _, actions: nn.LazyLinear(actions)])
def test_a_module_can_still_learn_after_it_has_played(make):
    module = nn.Sequential(make(*SIZES))
    compare(EUCHRE, module, "random", deals=4)
    module(torch.ones(1, SIZES[0])).sum().backward()
    assert all(weights.grad is not None and weights.grad.any() for weights in module.parameters())


def test_a_layer_that_two_modules_share_stays_in_eval_mode_until_both_are_done():
    shared = nn.Dropout()
    first, second = evaluating(nn.Sequential(shared)), evaluating(nn.Sequential(shared))
    with torch.no_grad():  # as two threads would overlap
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert not shared.training
        second.__exit__(None, None, None)
    assert shared.training


def two_layers(activation, inputs, actions):
    return nn.Sequential(nn.Linear(inputs, 16), activation(), nn.Linear(16, actions))


@pytest.mark.parametrize("activation", [nn.GELU, nn.ReLU])
def test_another_model_of_the_same_shapes_is_refused(activation, tmp_path):
    path = save_checkpoint(EUCHRE, two_layers(activation, *SIZES), tmp_path / "mine.safetensors")
    assert load(EUCHRE, path, model=partial(two_layers, activation))
    assert load(EUCHRE, path, model=lambda *sizes: two_layers(activation, *sizes).bfloat16())
    for other in nn.Sigmoid, nn.SiLU:
        with pytest.raises(InputError, match="made by another model"):
            load(EUCHRE, path, model=partial(two_layers, other))


def test_a_file_without_a_probe_opens_and_one_with_a_damaged_probe_does_not(tmp_path):
    path = save_checkpoint(EUCHRE, two_layers(nn.GELU, *SIZES), tmp_path / "mine.safetensors")
    tensors, entries = read_tensors(path)
    write_tensors(path, tensors, entries | {"probe": entries["probe"].replace("[[", "[[], [")})
    with pytest.raises(InputError, match="damaged"):
        load(EUCHRE, path, model=partial(two_layers, nn.GELU))
    write_tensors(path, tensors, {key: value for key, value in entries.items() if key != "probe"})
    assert load(EUCHRE, path, model=partial(two_layers, nn.GELU))


class Unusual(nn.Linear):
    def __init__(self, inputs, actions):
        super().__init__(inputs, actions)
        self.weight = nn.Parameter(torch.randn(inputs, actions).t())
        self.register_buffer("phases", torch.randn(actions, dtype=torch.complex64))
        self.extra = {"scale": torch.rand(()).item(), "shift": torch.randn(actions)}

    def get_extra_state(self):
        return self.extra

    def set_extra_state(self, state):
        self.extra = state

    def forward(self, observation):
        return super().forward(observation) * self.extra["scale"] + self.extra["shift"] + self.phases.imag


def test_extra_state_a_complex_buffer_and_a_transposed_parameter_are_stored(positions, tmp_path):
    module, views = Unusual(*SIZES), EUCHRE.view(positions(EUCHRE, 2))
    path = save_checkpoint(EUCHRE, module, tmp_path / "mine.safetensors")
    assert np.array_equal(load(EUCHRE, path, model=Unusual).logits(views), load(EUCHRE, module).logits(views))
    module.extra["lock"] = object()
    with pytest.raises(InputError, match="cannot be stored without pickling"):
        save_checkpoint(EUCHRE, module, tmp_path / "other.safetensors")


def test_a_strided_array_is_written_by_its_values(tmp_path):
    write_tensors(tmp_path / "a.safetensors", {"a": (array := np.arange(6.0).reshape(2, 3).T)}, {})
    assert np.array_equal(read_tensors(tmp_path / "a.safetensors")[0]["a"], array)


def test_a_runs_folder_stands_for_its_network(positions, tmp_path):
    shutil.copy(network_files(EUCHRE)["net"], tmp_path / "network.safetensors")
    views = EUCHRE.view(positions(EUCHRE, 2))
    for agent in tmp_path, f"blind:{tmp_path}/", to_torch(EUCHRE, tmp_path):
        assert np.array_equal(load(EUCHRE, agent).act(views), load(EUCHRE, "net").act(views))
    with pytest.raises(InputError, match="pass that file's path"):
        load(EUCHRE, nn.Linear(*SIZES), model=nn.Linear)
