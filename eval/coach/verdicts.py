"""What a review finds: a verdict on each decision, and the sums of them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from offjack.eval.coach.judge import tidy
from offjack.eval.coach.marking import BEST, CLOSE, MISTAKE, Mark
from offjack.runtime.options import Value

FORMAT = 1
FORCED, UNKNOWN, SKIPPED = "forced", "unknown", "skipped"
STAGES = ("bidding", "play")


@dataclass(frozen=True, kw_only=True)
class Decision(Mark):
    deal: int
    turn: int
    place: str
    seat: int
    stage: str
    move: str | None
    """None for a discard that the record lacks."""
    words: str
    holding: list[str]
    """The cards that the player is known to have held."""
    trick: list[str]
    """The cards already on the table."""
    notes: tuple[str, ...]
    why: str = ""
    """What is unknown, where something is."""


def sum_up(decisions: Sequence[Decision]) -> dict[str, Any]:
    """The points that these decisions cost in `bidding` and in `play`, and the win probability; margins; and counts."""
    judged = [decision for decision in decisions if decision.verdict in (BEST, CLOSE, MISTAKE)]
    total: dict[str, Any] = {}
    for stage in STAGES:
        own = [decision for decision in judged if decision.stage == stage]
        total[stage], total[f"{stage}_choices"] = tidy(sum(decision.cost for decision in own)), len(own)
        total[f"{stage}_margin"] = tidy(math.hypot(*(decision.cost_margin for decision in own)))
    in_game = [decision for decision in judged if decision.options[0].win_probability is not None]
    total["win_lost"] = tidy(sum(decision.win_cost for decision in in_game), 4) if in_game else None
    total["win_margin"] = tidy(math.hypot(*(decision.win_cost_margin for decision in in_game)), 4) if in_game else None
    verdicts = [decision.verdict for decision in decisions]
    return total | {"mistakes": verdicts.count(MISTAKE), "judged": len(judged), "unknown": verdicts.count(UNKNOWN)}


def say_total(total: dict[str, Any], stage: str) -> str:
    """A dash where no choice had a verdict. Noise can take an estimate below 0, which nobody can lose."""
    choices = total[f"{stage}_choices"]
    figure = f"{max(total[stage], 0):.2f} ± {total[f'{stage}_margin']:.2f}" if choices else "-"
    return f"{figure} ({choices})"


def say_loss(decision: Decision) -> str:
    """What a move loses beside the best: points or, in a game, the probability of winning it."""
    best, taken = decision.options[0], next(o for o in decision.options if decision.move in o.moves)
    if best.win_probability is None or taken.win_probability is None:
        return f"{decision.loss:.2f} ± {decision.margin:.2f} points"
    return f"{best.win_probability - taken.win_probability:.1%} to win, {taken.points - best.points:+.2f} points"


@dataclass(frozen=True)
class DealReview:
    number: int
    dealer: int
    up_card: str | None
    maker: int | None
    contract: str | None
    finished: bool
    points: list[int]
    score: tuple[int, int]
    """After the deal."""
    decisions: list[Decision]
    result: str = ""
    """How it ended, and why it scores so."""


@dataclass(frozen=True)
class Review:
    game: str
    house_rules: dict[str, Value]
    title: str
    players: tuple[str, ...]
    bot: str
    samples: int
    seed: int
    final_score: tuple[int, int]
    remarks: list[str]
    deals: list[DealReview]

    @property
    def decisions(self) -> list[Decision]:
        return [decision for deal in self.deals for decision in deal.decisions]

    @property
    def mistakes(self) -> list[Decision]:
        """The costliest first."""
        return sorted((d for d in self.decisions if d.verdict == MISTAKE), key=lambda mistake: -mistake.loss)

    @property
    def gaps(self) -> list[str]:
        """Where unknown cards prevent a verdict: a line for each deal and player."""
        places = defaultdict(list)
        for decision in self.decisions:
            if decision.verdict == UNKNOWN:
                places[decision.deal, decision.seat, decision.why].append(decision.place)
        return [
            f"Deal {deal}, {self.players[seat]} ({', '.join(found)}): {why}."
            for (deal, seat, why), found in places.items()
        ]

    @property
    def totals(self) -> list[dict[str, Any]]:
        """`sum_up` for each player."""
        return [{"player": name} | sum_up(self.decisions_of(seat)) for seat, name in enumerate(self.players)]

    def decisions_of(self, seat: int) -> list[Decision]:
        return [decision for decision in self.decisions if decision.seat == seat]

    def to_dict(self) -> dict[str, Any]:
        """What `offjack review --json` prints."""
        content = asdict(self)
        summary = {"points_lost": self.totals, "mistakes": [asdict(m) for m in self.mistakes], "gaps": self.gaps}
        return {"format": FORMAT} | content | summary


@dataclass(frozen=True)
class MatchReview:
    title: str
    games: list[Review]

    @property
    def totals(self) -> list[dict[str, Any]]:
        """As for one game, summed for each player over the `games` that they played."""
        played: dict[str, list[list[Decision]]] = defaultdict(list)
        for game in self.games:
            for seat, name in enumerate(game.players):
                played[name].append(game.decisions_of(seat))
        return [
            {"player": name} | sum_up([decision for game in games for decision in game]) | {"games": len(games)}
            for name, games in played.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        games = [game.to_dict() for game in self.games]
        return {"format": FORMAT, "title": self.title, "points_lost": self.totals, "games": games}
