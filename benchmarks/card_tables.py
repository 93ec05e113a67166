"""The shipped card against the published rules under every mix of house rules, beside where it is said to serve.

python benchmarks/card_tables.py GAME DEALS [served]

With `served`, only the tables at which a card is said to serve are played.
"""

import sys
from itertools import product

from offjack.agents.playbook import needs_playbook
from offjack.agents.rules.cards import shipped_card
from offjack.envs import load_game
from offjack.eval import compare
from offjack.runtime.options import spell_pairs

SURE = 2  # times the 95% margin, since hundreds of tables are tried

if __name__ == "__main__":
    name, deals, served = sys.argv[1], int(sys.argv[2]), []
    rules, playbook = load_game(name).engine.house_rules, needs_playbook(load_game(name), "a card")
    for choices in product(*(rule.choices for rule in rules)):
        game = load_game(name, **{rule.name: choice for rule, choice in zip(rules, choices, strict=True)})
        path = shipped_card(game)
        if path is None and sys.argv[3:] == ["served"]:
            continue
        for size in deals, 10 * deals:  # a close table gets more deals
            result = compare(game, path or playbook.rule_files()["card"], playbook.published, deals=size, seed=12)
            if not 0 < result.points_per_hand < SURE * result.ci95:
                break
        gain, serves = f"{result.points_per_hand:+.3f} ± {result.ci95:.3f}", path is not None
        verdict = "serves" if serves else "refused"
        if serves:
            served.append((result.points_per_hand, gain))
            verdict += "" if result.points_per_hand > SURE * result.ci95 else ", WRONGLY"
        print(f"{gain}  {verdict}  {spell_pairs(game.changed_rules)}", flush=True)
    print(f"It serves at {len(served)} tables, and gains from {min(served)[1]} to {max(served)[1]}")
