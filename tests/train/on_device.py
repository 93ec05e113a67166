"""Training on the simulated GPU. `test_device.py` runs these in a process of their own."""

import runpy
from pathlib import Path

import device
import models
import pytest
import torch

from offjack.agents import Search, load
from offjack.eval import compare
from offjack.train import loop, train

TINY = {"updates": 3, "deals": 24, "monitor_deals": 4, "save_every": 1, "game_share": 0}
Transformer = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "transformer.py"))["Transformer"]


def test_it_refuses_mixed_operands():
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(2, device="sim") + torch.ones(2)


@pytest.mark.parametrize(
    ("stage", "model", "more"),
    [
        ("play", None, {"hidden": [8]}),
        ("play", models.Residual, {"teacher": "basic", "warm_up": 1, "look_ahead": 0.3, "critic_hidden": [8]}),
        ("bidding", Transformer, {"deals": 4}),
    ],
)
def test_a_run_resumes_there_to_the_byte_and_its_network_plays_on_the_cpu(stage, model, more, tmp_path, monkeypatch):
    options, update = {"model": model, "device": "sim"}, loop._update
    whole = train("euchre", stage, tmp_path / "whole", TINY | more, workers=2, **options)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop, "_update", lambda learner, number, out: 1 / (2 - number) and update(learner, number, out))
        train("euchre", stage, tmp_path / "broken", TINY | more, workers=1, **options)
    assert train("euchre", stage, tmp_path / "broken", resume=True, **options).read_bytes() == whole.read_bytes()
    assert compare("euchre", load("euchre", whole, model=model), "random", deals=4).deals == 4


@pytest.mark.parametrize("stage", ["play", "bidding"])
def test_an_update_uploads_and_waits_once_however_many_steps_it_takes(stage):
    found = []
    for minibatch in 10**6, 16:
        learner = models.learner("euchre", stage, TINY | {"minibatch": minibatch, "hidden": [8]}, device="sim")
        learner.update(0)
        device.traffic.clear()
        device.products.clear()
        learner.update(1)
        found.append((dict(device.traffic), len(device.products)))
    (one_step, few), (many_steps, many) = found
    assert one_step == many_steps and many > 2 * few
    assert one_step["downloads"] == 1 + len(learner.model.module.state_dict())  # the figures, and then the weights
    assert {kind for _, kind in device.products} == {torch.bfloat16}


def test_a_users_module_plays_there_in_large_batches():
    learner = models.learner("euchre", "play", TINY | {"deals": 300, "minibatch": 2000}, models.gelu, device="sim")
    learner.update(0)
    device.products.clear()
    learner.update(1)
    assert max(device.products) > (4096,) and {kind for _, kind in device.products} == {torch.bfloat16}


def test_a_users_module_plays_the_searchs_rollouts_there():
    torch.manual_seed(0)
    bot = Search("euchre", rollout=models.gelu(438, 34).to("sim"))
    device.products.clear()
    bot.act(bot.game.view(bot.game.deal(range(100))))
    assert max(device.products) > (2048,)


@pytest.mark.parametrize("where", ["cpu", "sim"])
def test_the_callers_random_state_is_untouched(where, tmp_path):
    torch.manual_seed(123)
    before = torch.get_rng_state(), torch.sim.get_rng_state()
    train("euchre", "play", tmp_path, TINY, model=models.Residual, device=where)
    assert torch.equal(before[0], torch.get_rng_state()) and torch.equal(before[1], torch.sim.get_rng_state())
