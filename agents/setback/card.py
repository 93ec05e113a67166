"""How Setback's cards are found and printed, and where the shipped ones serve."""

from collections.abc import Mapping

from offjack.agents.playbook import CardPlan
from offjack.runtime.options import Value


def _choosing(rules: Mapping[str, Value]) -> str:
    sentences = [
        "A line fits only if you may make its bid, even over partner's. Where several fit, follow the last.",
        "As dealer, bid no more than you must.",
        "Where no line fits, pass" + (", or as a stuck dealer bid 2." if rules["all_pass"] == "dealer_bids" else "."),
    ]
    return " ".join(sentences + ["The off-jack is a trump of its colour's other suit too."] * bool(rules["off_jack"]))


CARD = CardPlan(
    counting="Try each suit as trump, and take the best count",
    choosing=_choosing,
    last_rules=[
        {"name": "name", "says": "Name the suit with the best count.", "when": ["points >= -50"], "bid": "name"}
    ],
    max_lines=7,
    net_weight=0.2,
    net_deals=16_666,
)
