"""The reasons that only Pitch has."""

from offjack.agents.reasons import calls
from offjack.agents.reasons.dilemma import Dilemma


def top_bid(d: Dilemma) -> str | None:
    """In a game, a bid of 10 wins or loses it on the spot."""
    for move in d.better, d.worse:
        if d.words.decides_game(d.view, move) and (row := calls.contract(d, move)) is not None:
            made = d.often(calls.made(d, move), calls.wins_contract(d, move))
            return f"{calls.holding(d, row)}. A bid of 10 decides the whole game, and your side takes all ten {made}."
    return None


CAUSES = (top_bid,)
