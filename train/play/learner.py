"""What the three algorithms share: the network and the critic, their optimizers, and running them on positions."""

from collections.abc import Iterator
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from offjack.agents.base import Agent
from offjack.agents.networks.modules import mlp, module_of
from offjack.agents.networks.perceptron import Perceptron
from offjack.agents.registry import load
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError, quote
from offjack.runtime.pool import shards
from offjack.train.loop import Learner
from offjack.train.muon import Muon
from offjack.train.play.critic import Critic, hidden_hands
from offjack.train.settings import PlaySettings

SHARD = 2048
ILLEGAL = -1e4  # finite, so that an illegal action's share of the entropy is 0 and not NaN

Step = tuple[Tensor, dict[str, Tensor]]
"""The loss of one minibatch, and figures for the curves."""


class ActorCritic(Learner[PlaySettings]):
    stage, decides = "play", "everything"

    def build(self) -> dict[str, nn.Module]:
        game, settings = self.game, self.settings
        self.precision = _precision(settings.precision, self.device)
        self.teacher = load(game, settings.teacher) if settings.teacher and settings.warm_up else None
        self.opponent = load(game, settings.opponent) if settings.opponent else None
        network: nn.Module = mlp(game.observation_size, settings.hidden, game.actions)
        if settings.start_from:
            start = load(game, settings.start_from)
            if not isinstance(start, Perceptron):
                raise InputError(f"{quote(start.name)} is no checkpoint of `train play`: make it the teacher instead")
            network = module_of(start)
        return {
            "network": network,
            "critic": Critic(game.observation_size, game.engine.card_actions, settings.critic_hidden),
        }

    def build_optimizers(self) -> dict[str, torch.optim.Optimizer]:
        """Muon for the matrices that feed a hidden layer, and Adam for the rest."""
        outputs = [[*body.children()][-1] for body in self.modules.modules() if isinstance(body, nn.Sequential)]
        matrices = [part.weight for part in self.modules.modules() if type(part) is nn.Linear and part not in outputs]
        others = [w for w in self.modules.parameters() if not any(w is matrix for matrix in matrices)]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return {
            "adam": torch.optim.AdamW(others, rate, weight_decay=decay, fused=True),
            "muon": Muon(matrices, rate, decay, self.precision),
        }

    def agent(self) -> Agent:
        return self.snapshot()

    def rival(self) -> Agent:
        return self.opponent or super().rival()

    def shards(self, number: int) -> Iterator[range]:
        """The numbers of an update's deals."""
        return shards(self.settings.deals, SHARD, number * self.settings.deals)

    def observe(self, rows: Rows, places: Array) -> tuple[Tensor, Tensor]:
        observations, masks = (torch.from_numpy(part).to(self.device) for part in self.game.observe(rows, places))
        return observations.to(self.precision), masks.view(torch.bool)

    def log_probs(self, observations: Tensor, masks: Tensor) -> Tensor:
        return self._run("network", observations).masked_fill(~masks, ILLEGAL).log_softmax(1)

    def values(self, rows: Rows, places: Array, observations: Tensor) -> Tensor:
        other_hands = torch.from_numpy(hidden_hands(self.game, rows.take(places))).to(self.device)
        return self._run("critic", observations, other_hands)

    def with_entropy(self, number: int, gain: Tensor, log_probs: Tensor) -> Step:
        """The loss that raises `gain`, with the entropy bonus of this update."""
        entropy = -expected(log_probs, log_probs)
        loss = -gain - self.anneal(number, self.settings.entropy, self.settings.last_entropy) * entropy
        return loss, {"loss/policy": loss, "policy/entropy": entropy}

    def _run(self, module: str, *inputs: Tensor) -> Tensor:
        with torch.autocast(self.device.type, self.precision) if self.precision == torch.bfloat16 else nullcontext():
            return self.modules[module](*inputs).float()


def _precision(setting: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the processor has it, since the backward pass is then about twice as fast."""
    if setting != "auto":
        return getattr(torch, setting)
    abilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases of torch cannot tell
    has_it = device.type == "cpu" and (abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.bfloat16 if has_it else torch.float32


def expected(log_probs: Tensor, values: Tensor) -> Tensor:
    """The mean over decisions of a value under the policy. `exp` would be slow at the illegal actions."""
    return (log_probs.softmax(1) * values).sum(1).mean()
