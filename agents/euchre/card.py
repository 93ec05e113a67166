"""How Euchre's cards are found and printed, and where the shipped one serves."""

from offjack.agents.playbook import CardPlan

CARD = CardPlan(
    counting=(
        "Take each suit that you could name. Its trumps include the left bower, and as dealer in round one the up-card"
    ),
    first_rules=[
        {
            "name": "stuck",
            "says": "As a stuck dealer, name your best count.",
            "when": ["stuck", "points >= -50"],
            "bid": "name",
        }
    ],
    # The right bower always takes a trick. The case is too rare for a line to be found for it.
    last_rules=[
        {
            "name": "no_march",
            "says": "Never go alone when you order a jack into an opponent's hand: keep your partner.",
            "when": ["bidding", "jack_to_opponent"],
            "bid": "name",
        }
    ],
    max_lines=12,
    net_weight=0.3,
    net_deals=33_333,
    serves=[  # by benchmarks/card_tables.py
        {
            "stick_the_dealer": (False, True),
            "loner_lead": ("left_of_dealer", "left_of_loner"),
            "canadian_loner": (False, True),
            "defend_alone": (False, True),
        }
    ],
)
