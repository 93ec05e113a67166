"""Why an option is good: how hands end after it, where the key cards are, and one sentence made of those figures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from offjack.envs.game import Game
from offjack.envs.pitch.layout import OFF_JACK, THREE
from offjack.envs.rows import AUCTION, NO_SUIT, NOBODY, SEATS, Array, Row, Rows, left_of
from offjack.eval.coach.words import as_subject, percent, say_card

KEY_CARDS = 3
PLACES = {2: "partner", 1: "on your left", 3: "on your right"}
OUT_OF_PLAY = "out of play"
_EUCHRE_TRUMPS = 7
_NOTICEABLE = 0.02  # a difference in how often something happens


@dataclass(frozen=True)
class Choice:
    """One option, for the mover's team. Margins are half a 95% interval."""

    moves: tuple[str, ...]
    """Several, if they come to the same."""
    value: float
    """What options are ranked by: `points` or, in a game, the change in `win_probability` as points at 0-0."""
    margin: float
    loss: float
    """How far its value falls short of the best option's."""
    loss_margin: float
    words: str = ""
    points: float = 0.0
    """What the team scores on the hand, less what the other team does."""
    points_margin: float = 0.0
    win_probability: float | None = None
    win_margin: float | None = None
    endings: dict[str, float] = field(default_factory=dict)
    """The share of hands that end in each way."""
    taken: float | None = None
    """In Pitch, the points that the team takes in play."""


def ending_names(game: Game) -> list[str]:
    failed = "euchred" if game.name == "euchre" else "set"
    return ["made", "march", failed, "they make it", "they march", f"they are {failed}", "thrown in"]


def endings_of(game: Game, ends: Rows, teams: Array) -> Array:
    """For each finished hand, a place in `ending_names`, as its team in `teams` sees it."""
    makers = ends["maker"] & 1
    scored = ends["points"][np.arange(len(ends)), makers]
    result = np.where(scored <= 0, 2, (scored > 1) & (game.name == "euchre"))
    return np.where(ends["maker"] == NOBODY, 6, result + 3 * (makers != teams))


def key_cards(game: Game, view: Row, holdings: dict[str, list[float]]) -> list[dict[str, Any]]:
    """The unseen cards that matter most, by name, with the probability of each place that they may be in."""
    me, trumps = int(view["seat"]), game.engine.action_names(view)[: game.engine.card_actions][::-1]
    names: dict[str, str] = {}
    if game.name == "pitch":
        names = {trumps[-1 - OFF_JACK]: "the off-jack"}
        cards = trumps if view["trump"] == NO_SUIT else [*trumps[:2], trumps[-1 - THREE], *trumps[2 : -1 - THREE]]
    elif view["phase"] == AUCTION and view["turn"] >= SEATS:
        cards = [card for card in trumps if card[0] == "J"]
    else:
        cards, names = trumps[:_EUCHRE_TRUMPS], {trumps[0]: "the right bower", trumps[1]: "the left bower"}
    found = []
    for card in [card for card in cards if not holdings[card][me] and any(holdings[card])][:KEY_CARDS]:
        places = {words: holdings[card][left_of(me, place)] for place, words in PLACES.items()}
        places[OUT_OF_PLAY] = max(1 - sum(places.values()), 0)
        found.append({"card": names.get(card) or say_card(card), "places": {k: round(p, 3) for k, p in places.items()}})
    return found


def reason(best: Choice, other: Choice | None, clear: bool) -> str:
    """One sentence on the best option against another. `clear` is whether the samples tell the two apart."""
    first = as_subject(best.words).capitalize()
    if other is None:
        return f"{first} is the only real choice."
    second = as_subject(other.words)
    if best.win_probability is None or other.win_probability is None:
        figures = f"{best.points:+.2f} points", f"{other.points:+.2f}"
        lead = f"{first} gains {best.points - other.points:.2f} points over {second}"
    else:
        figures = f"{best.win_probability:.1%} to win the game", f"{other.win_probability:.1%}"
        lead = f"{first} leaves you {figures[0]}, against {figures[1]} after {second}"
    if not clear:
        return f"{first} and {second} are too close to call: {figures[0]}, against {figures[1]}."
    return f"{lead}{_cause(best, other)}."


def _cause(best: Choice, other: Choice) -> str:
    """The ending that has moved furthest in the team's favour."""
    failed = "set" if best.taken is not None else "euchred"
    events = {
        "your side makes it": (1, "made", "march"),
        "your side takes all five tricks": (1, "march"),
        f"your side is {failed}": (-1, failed),
        "they make it": (-1, "they make it", "they march"),
        "they take all five tricks": (-1, "they march"),
        f"they are {failed}": (1, f"they are {failed}"),
    }
    if not any(ending.startswith("they") for ending in best.endings):  # that they never make it goes without saying
        events = {words: event for words, event in events.items() if words.startswith("your")}
    moved = []
    for words, (sign, *endings) in events.items():
        now, before = (sum(option.endings.get(str(name), 0) for name in endings) for option in (best, other))
        moved.append((int(sign) * (now - before), words, min(now, 1), min(before, 1)))
    gain, words, now, before = max(moved)
    if gain >= _NOTICEABLE:
        return f": {words} {percent(now)} of the time, not {percent(before)}"
    if best.taken is not None and other.taken is not None and round(best.taken, 1) > round(other.taken, 1):
        return f": your side takes {best.taken:.1f} points on average, not {other.taken:.1f}"
    return ""
