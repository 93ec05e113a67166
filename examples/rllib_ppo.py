"""Train RLlib's PPO by self-play on the PettingZoo env, put its network inside the search, and score both."""

import argparse
import os
from typing import Any

import pettingzoo
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env

from offjack.agents import Search  # importing offjack also registers its envs
from offjack.agents.network import mlp
from offjack.eval import compare

BATCH = 1000
ILLEGAL = -1e9  # finite, because the mask of a finished hand is all 0


class Masked(TorchRLModule, ValueFunctionAPI):
    """RLlib's own modules know nothing of action masks."""

    def setup(self) -> None:
        inputs = self.observation_space["observation"].shape[0]
        self.network, self.critic = mlp(inputs, (64, 64), int(self.action_space.n)), mlp(inputs, (64, 64), 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        logits = self.network(seen["observation"])
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, ILLEGAL)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


def train(game: str, steps: int) -> torch.nn.Module:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(num_cpus=1, include_dashboard=False)
    register_env(game, lambda _: PettingZooEnv(pettingzoo.make("aec", f"offjack/{game}-v1")))
    algorithm = (
        PPOConfig()
        .environment(game, disable_env_checking=True)  # the check plays unmasked actions
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"seats"}, policy_mapping_fn=lambda *_, **__: "seats")
        .rl_module(rl_module_spec=RLModuleSpec(Masked))
        .training(train_batch_size_per_learner=BATCH, minibatch_size=256, num_epochs=4, lr=1e-3, gamma=1.0)
        .debugging(seed=0)
        .build_algo()
    )
    for _ in range(max(steps // BATCH, 1)):
        algorithm.train()
    network = algorithm.get_module("seats").network
    algorithm.stop()
    ray.shutdown()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["euchre", "pitch"])
    parser.add_argument("--steps", type=int, default=30_000, help="decisions to learn from")
    parser.add_argument("--deals", type=int, default=500, help="duplicate deals in each match")
    parser.add_argument("--seed", type=int, default=0, help="of the matches")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    network = train(arguments.game, arguments.steps)
    search = Search(arguments.game, rollout=network, samples=32)
    for title, a, b in ("network against random", network, "random"), ("search against network", search, network):
        result = compare(arguments.game, a, b, deals=arguments.deals, seed=arguments.seed)
        print(f"{title}: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")


if __name__ == "__main__":
    main()
