"""How Pitch's cards are found and printed, and where the shipped one serves."""

from collections.abc import Mapping

from offjack.agents.playbook import CardPlan
from offjack.runtime.options import Value

_MATTER_LITTLE: dict[str, tuple[Value, ...]] = {
    "stick_the_dealer": (False, True),
    "bidder_goes_out": (False, True),
    "dealer_matches": ("never", "top_bid", "any"),
}


def _choosing(rules: Mapping[str, Value]) -> str:
    sentences = ["A line fits only if you may make its bid, even over partner's. Where several fit, follow the last."]
    if rules["dealer_matches"] == "any":
        sentences.append("As dealer, never top a bid: match it instead.")
    stuck = ", or as a stuck dealer bid the least you may" if rules["stick_the_dealer"] else ""
    return " ".join([*sentences, f"Where no line fits, pass{stuck}."])


CARD = CardPlan(
    counting=(
        "Take the suit that would give you the most trumps, counting the off-jack and the jokers; "
        "of equals, the one with the higher trumps, compared from the top"
    ),
    choosing=_choosing,
    max_lines=7,  # the count is the eighth sentence
    net_weight=0.12,  # good play changes the worth of a bid far more than in Euchre
    net_deals=16_666,
    serves=[  # by benchmarks/card_tables.py
        {
            "stock": ("bidder_fills", "bidder_takes_all", "rest_to_partner"),
            "deal_size": (9, 10),
            "min_bid": (4, 5),
            "two_goes_to": ("holder", "taker"),
            **_MATTER_LITTLE,
        },
        {"stock": ("one_draw",), "deal_size": (10,), "two_goes_to": ("taker",), **_MATTER_LITTLE},
    ],
)
