"""Put a torch module of your own inside the sampling bot. This one learns by copying `better`."""

import torch
from torch import nn

from offjack.agents import Search, load
from offjack.envs import load_game
from offjack.eval import compare

torch.manual_seed(0)
game, teacher = load_game("euchre"), load("euchre", "better")
module = nn.Sequential(nn.Linear(game.observation_size, 64), nn.ReLU(), nn.Dropout(0.1), nn.Linear(64, game.actions))
optimizer = torch.optim.Adam(module.parameters(), lr=0.01)

for seed in range(1, 31):
    rows = game.deal(range(512), seed=seed)
    while len(waiting := game.skip_forced(rows)):
        views = game.view(rows, waiting)
        observations, masks = map(torch.from_numpy, game.observe(views))
        actions = teacher.act(views)
        logits = module(observations).masked_fill(masks == 0, -1e9)
        optimizer.zero_grad()
        (nn.functional.cross_entropy(logits, torch.from_numpy(actions), reduction="sum") / 512).backward()
        optimizer.step()
        game.step(rows, actions, waiting)

# The module is still in training mode. The bot runs it in eval mode, and then puts that back.
bot = Search("euchre", rollout=module, samples=16)
for name, rival in (("random", "random"), ("the module alone", module)):
    result = compare("euchre", bot, rival, deals=200)
    print(f"against {name}: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")
