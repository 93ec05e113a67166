"""Reasons for a card played to a trick that is under way."""

from offjack.agents.reasons import keeping, leading, points
from offjack.agents.reasons.dilemma import LIKELY, Dilemma


def takes_the_trick(d: Dilemma) -> str | None:
    if d.partner_winning or not d.beats(d.better, d.top) or d.beats(d.worse, d.top):
        return None
    rescued = d.winnable(d.worse)
    if not d.explains(~rescued & d.winnable(d.better)):
        return None
    only = "only " * ([card for card in d.hand if d.beats(card, d.top)] == [d.better])
    start = f"{only}{d.name(d.better, 'your')} {_beat(d)}s {d.name(d.top)}; {d.name(d.worse)}"
    if d.partner in d.behind and not d.is_unbeatable(d.worse):
        return f"{start} leaves the trick to partner, who can win it {d.seldom(rescued)}."
    prizes = points.in_trick(d)
    return f"{start} loses the trick" + f", and {prizes} with it" * bool(prizes) + "."


def holds_the_trick(d: Dilemma) -> str | None:
    """The mover's side is ahead after either card, but the better one is harder to beat."""
    ahead = d.partner_winning or d.beats(d.worse, d.top)
    if not ahead or not d.explains(d.beatable(d.worse) & ~d.beatable(d.better)):
        return None
    weaker = d.name(d.worse) if d.beats(d.worse, d.top) else d.name(d.top, "partner's")
    prizes = points.in_trick(d)
    start = f"with {prizes} in the trick, " * bool(prizes)
    return f"{start}an opponent behind you can beat {weaker} {d.often(d.beatable(d.worse))}{leading.but_hardly(d)}."


def partner_has_it(d: Dilemma) -> str | None:
    if not d.partner_winning or not d.beats(d.worse, d.top) or d.beats(d.better, d.top):
        return None
    top, safe = d.name(d.top, "partner's"), ~d.beatable(d.better)
    if d.is_safe(d.better):
        return f"{top} is sure to win the trick, so {d.name(d.worse)} is wasted on it."
    if d.chance(safe) >= LIKELY and d.explains(safe):
        return f"{top} is winning, and holds the trick {d.often(safe)}, so {d.name(d.worse)} is better kept."
    return None


def wins_cheaply(d: Dilemma) -> str | None:
    if not (d.beats(d.better, d.top) and d.beats(d.worse, d.better)):
        return None
    if d.is_safe(d.better):
        return f"{d.name(d.better)} is enough to win the trick, and saves {d.name(d.worse)} for a later one."
    return f"{d.name(d.better)} is enough to {_beat(d)} {d.name(d.top)}, and saves {d.name(d.worse)} for later."


def holds_back(d: Dilemma) -> str | None:
    """The worse card would go ahead, and the better one leaves the trick to others."""
    if not d.beats(d.worse, d.top) or d.beats(d.better, d.top):
        return None
    worse, rescued = d.name(d.worse), d.winnable(d.better)
    if not d.partner_winning and d.chance(rescued) >= LIKELY and d.explains(rescued):
        return f"partner plays after you, and can win the trick {d.often(rescued)}, so {worse} is better kept."
    if d.explains(beaten := d.beatable(d.worse)):
        return f"an opponent behind you can beat {worse} {d.often(beaten)}, and then it is wasted."
    if d.prizes[d.better] and not points.in_trick(d):
        return f"there is little to win in this trick so far, so {worse} is better kept for one that counts."
    return keeping.guard(d) or leading.can_wait(d)


def _beat(d: Dilemma) -> str:
    """What the better card does to the one that is winning."""
    return "trump" if d.better in d.trumps and d.top not in d.trumps else "beat"


CAUSES = takes_the_trick, holds_the_trick, partner_has_it, wins_cheaply, holds_back
