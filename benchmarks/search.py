"""What the default search wins from its own rollout player, on duplicate deals.

    python benchmarks/search.py GAME [PLAYER...]

PLAYER is net, rules, network or module; by default all four. The last two are trained first, into runs/, unless they
are there. The search's defaults were chosen on the monitoring stream, and these matches are played on another.
"""

import sys
from pathlib import Path

from offjack.agents import Agent, Search, load
from offjack.agents.shipped import yardstick
from offjack.envs import Game, load_game
from offjack.eval import compare
from offjack.train import train

UPDATES = 80
DEALS = {  # fewer where the gain is large, or the player slow
    "euchre": {"net": 8000, "rules": 2000, "network": 2000, "module": 600},
    "pitch": {"net": 3000, "rules": 300, "network": 800, "module": 400},
}


def player_of(game: Game, name: str) -> Agent:
    if name in ("net", "rules"):
        return load(game, "net") if name == "net" else yardstick(game)
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    from residual import Residual

    folder = Path("runs", f"{game.name}-{name}-{UPDATES}")
    model, size = (Residual, {"deals": 1024}) if name == "module" else (None, {})
    train(game, "play", folder, {"updates": UPDATES} | size, model=model, resume=folder.exists())
    return load(game, folder, model=model)


if __name__ == "__main__":
    game = load_game(sys.argv[1])
    for name in sys.argv[2:] or DEALS[game.name]:
        player, deals = player_of(game, name), DEALS[game.name][name]
        for depth in (None, 4) if name == "module" else (None,):
            searches = Search(game, player, depth=depth), Search(game, player, depth=depth, samples=16)
            results = (compare(game, search, player, deals=deals) for search in searches)
            cells = " | ".join(f"{result.points_per_hand:+.3f} ± {result.ci95:.3f}" for result in results)
            print(f"| {name}{f', depth={depth}' if depth else ''} | {cells} | {deals:,} |", flush=True)
