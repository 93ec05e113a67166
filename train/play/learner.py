"""What the three algorithms share: the network and the critic, their optimizers, and running them on positions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn

from offjack.agents.base import Agent
from offjack.envs.rows import Array, Rows
from offjack.runtime.errors import InputError
from offjack.runtime.pool import shards
from offjack.train.learner import Learner, Step
from offjack.train.muon import Muon
from offjack.train.play.critic import Critic, hidden_hands
from offjack.train.settings import PlaySettings

SHARD = 2048
ILLEGAL = -1e4  # finite, so that an illegal action's share of the entropy is 0 and not NaN


class ActorCritic(Learner[PlaySettings]):
    stage, decides = "play", "everything"

    def build(self) -> dict[str, nn.Module]:
        game, settings = self.game, self.settings
        if settings.opponent and settings.opponents:
            raise InputError("opponent is a pool of one: set it or opponents, not both")
        ours = self.model.architecture.kind == "mlp"
        self.precision = (
            _precision(settings.precision, self.device) if ours or settings.precision != "auto" else torch.float32
        )
        self.model.quantized = settings.precision != "float32" and _processor_has("avx512_vnni")
        self.teacher = self.load(settings.teacher) if settings.teacher and settings.warm_up else None
        self.critic = Critic(self.model.observation_size, game.engine.card_actions, settings.critic_hidden)
        return {"critic": self.critic}

    def build_optimizers(self) -> dict[str, torch.optim.Optimizer]:
        """Muon for the matrices that feed a hidden layer, and Adam for the rest."""
        matrices = [*self.model.hidden_matrices(), *self.critic.hidden_matrices()]
        others = [w for w in self.modules.parameters() if not any(w is matrix for matrix in matrices)]
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return {
            "adam": torch.optim.AdamW(others, rate, weight_decay=decay, fused=True),
            "muon": Muon(matrices, rate, decay, self.precision),
        }

    def rival(self) -> Agent:
        return self.load(self.settings.opponent) if self.settings.opponent else super().rival()

    def pools(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.settings.partners, (self.settings.opponent,) if self.settings.opponent else self.settings.opponents

    def shards(self, number: int) -> Iterator[range]:
        """The numbers of an update's deals."""
        return shards(self.settings.deals, SHARD, number * self.settings.deals)

    def act(self, inputs: list[Tensor], masks: Tensor) -> tuple[Tensor, Tensor | None]:
        """The network's log-probabilities, and its values if it has a head for them."""
        with self._in_precision():
            logits, values = self.model(inputs)
        return logits.masked_fill(~masks, ILLEGAL).log_softmax(1), values

    def critic_values(self, rows: Rows, places: Array, observations: Tensor) -> Tensor:
        other_hands = torch.from_numpy(hidden_hands(self.game, rows.take(places))).to(self.device)
        with self._in_precision():
            return self.critic(observations, other_hands).float()

    def with_entropy(self, number: int, gain: Tensor, entropy: Tensor) -> Step:
        """The loss that raises `gain`, with the entropy bonus of this update."""
        loss = -gain - self.anneal(number, self.settings.entropy, self.settings.last_entropy) * entropy
        return loss, {"loss/policy": loss, "policy/entropy": entropy}

    def _in_precision(self) -> AbstractContextManager[object]:
        return torch.autocast(self.device.type, self.precision) if self.precision == torch.bfloat16 else nullcontext()


def _precision(setting: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the processor has it, since the backward pass is then about twice as fast."""
    if setting != "auto":
        return getattr(torch, setting)
    has_it = device.type == "cpu" and _processor_has("avx512_bf16", "amx_bf16")
    return torch.bfloat16 if has_it else torch.float32


def _processor_has(*any_of: str) -> bool:
    abilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # older releases of torch cannot tell
    return any(map(abilities.get, any_of))


def expected(probs: Tensor, values: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """The mean over decisions of a value under the policy."""
    return ((probs * values).sum(1) * weights).mean()
