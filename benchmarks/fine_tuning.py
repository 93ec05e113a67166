"""What `net` leaves on the table under a house rule: how much a copy that is fine-tuned for it alone wins from `net`.

    python benchmarks/fine_tuning.py GAME FOLDER UPDATES [RULE=VALUE...]

The rules make one table. By default it takes each rule in turn, and each preset. Finished runs in FOLDER are kept.
"""

import sys
import time
from pathlib import Path

from house_rules import tables

from offjack.envs import load_game
from offjack.eval import compare
from offjack.runtime.options import parse_pairs, spell_pairs
from offjack.train import train

SETTINGS = {"start_from": "net", "seed": 1, "game_share": 0, "monitor_deals": 8}
DEALS = 100_000

if __name__ == "__main__":
    name, folder, updates, *pairs = sys.argv[1:]
    for rules in [parse_pairs(pairs)] if pairs else tables(name):
        game, out, start = load_game(name, **rules), Path(folder, f"{name}-{spell_pairs(rules)}"), time.process_time()
        tuned = train(game, "play", out, SETTINGS | {"updates": updates}, resume=out.exists(), workers=1)
        minutes, result = (time.process_time() - start) / 60, compare(game, tuned, "net", deals=DEALS)
        print(f"| `{spell_pairs(rules)}` | {minutes:.1f} | {result.points_per_hand:+.3f} ± {result.ci95:.3f} |")
