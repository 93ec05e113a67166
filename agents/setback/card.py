"""How Setback's cards are found and printed, and where the shipped ones serve."""

from collections.abc import Mapping

from offjack.agents.playbook import CardPlan
from offjack.runtime.options import Value

_MATTER_LITTLE: dict[str, tuple[Value, ...]] = {
    "dealer_matches": ("never", "top_bid", "any"),
    "all_pass": ("dealer_bids", "thrown_in", "dealer_loses"),
    "first_lead": ("trump", "any"),
    "trump_anytime": (False, True),
    "smudge": (False, True),
    "going_out": ("bidder_first", "higher_score", "made_bid"),
}


def _choosing(rules: Mapping[str, Value]) -> str:
    sentences = [
        "A line fits only if you may make its bid, even over partner's. Where several fit, follow the last.",
        "As dealer, bid no more than you must.",
        "Where no line fits, pass" + (", or as a stuck dealer bid 2." if rules["all_pass"] == "dealer_bids" else "."),
    ]
    return " ".join(
        sentences + ["Count the other jack of a suit's colour as one of its trumps."] * bool(rules["off_jack"])
    )


CARD = CardPlan(
    counting="Try each suit as trump, and take the best count",
    choosing=_choosing,
    last_rules=[
        {"name": "name", "says": "Name the suit with the best count.", "when": ["points >= -50"], "bid": "name"}
    ],
    max_lines=7,
    net_weight=0.2,
    net_deals=16_666,
    # By benchmarks/card_tables.py
    serves=[
        _MATTER_LITTLE | {"dealer_matches": ("never", "top_bid")},
        _MATTER_LITTLE | {"low_goes_to": ("holder",)},
    ],
    others={"smear": [_MATTER_LITTLE | {"off_jack": (True,), "low_goes_to": ("holder",)}]},
)
