"""Train TorchRL's PPO by self-play on the PettingZoo env, put its network inside the search, and score both."""

import argparse

import pettingzoo
import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper, set_exploration_type
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from offjack.agents import Search  # importing offjack also registers its envs
from offjack.eval import compare

BATCH, MINIBATCH, EPOCHS = 1000, 256, 4
FEATURES = "observation", "observation"


def train(game: str, steps: int) -> torch.nn.Module:
    torch.manual_seed(0)
    table = pettingzoo.make("aec", f"offjack/{game}-v1")
    seats = {"seats": table.possible_agents}  # one group, so one network plays all four
    env = PettingZooWrapper(table, group_map=seats, use_mask=True, categorical_actions=True, seed=0)
    inputs, actions = table.observation_space("player_0")["observation"].shape[0], int(table.action_space("player_0").n)

    network = MLP(inputs, actions, num_cells=[64, 64])
    actor = ProbabilisticActor(
        TensorDictModule(network, in_keys=[FEATURES], out_keys=["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]), in_keys=[FEATURES])
    advantage = GAE(gamma=1.0, lmbda=0.95, value_network=critic, shifted=False, deactivate_vmap=True)
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), lr=1e-3)

    def policy(step: TensorDictBase) -> TensorDictBase:
        return step.set("seats", actor(step["seats"]))

    for _ in range(max(steps // BATCH, 1)):
        with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
            played = env.rollout(BATCH, policy, break_when_any_done=False)
            by_seat = played["seats"].set("next", played["next", "seats"]).permute(1, 0)  # [seat, time]
            by_seat = advantage(by_seat.contiguous())
        decisions = by_seat[by_seat["mask"]]  # TorchRL asks every seat at every step, but only one was to act
        for _ in range(EPOCHS):
            for places in torch.randperm(len(decisions)).split(MINIBATCH):
                parts = loss(decisions[places])
                optimizer.zero_grad()
                (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
                optimizer.step()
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
