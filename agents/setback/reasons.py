"""The reasons that only Setback has."""

from offjack.agents.reasons import calls
from offjack.agents.reasons.dilemma import Dilemma


def smudge(d: Dilemma) -> str | None:
    if "smudge" not in (d.better, d.worse) or (row := calls.contract(d, "smudge")) is None:
        return None
    made = d.often(calls.made(d, "smudge"), calls.wins_contract(d, "smudge"))
    return f"{calls.holding(d, row)}. A smudge needs every point and all six tricks, which your side takes {made}."


CAUSES = (smudge,)
