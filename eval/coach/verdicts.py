"""What a review finds: a verdict on each decision, and the sums of them."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from offjack.eval.coach.judge import Choice
from offjack.runtime.options import Value

FORMAT = 1
BEST, CLOSE, MISTAKE, FORCED, UNKNOWN, SKIPPED = "best", "close", "mistake", "forced", "unknown", "skipped"
STAGES = ("bidding", "play")


@dataclass(frozen=True)
class Decision:
    deal: int
    turn: int
    place: str
    seat: int
    stage: str
    move: str | None
    """None for a discard that the record lacks."""
    holding: list[str]
    """The cards that the player is known to have held."""
    trick: list[str]
    """The cards already on the table."""
    notes: tuple[str, ...]
    verdict: str
    why: str = ""
    """What is unknown, where something is."""
    better: tuple[str, ...] = ()
    loss: float = 0.0
    margin: float = 0.0
    options: list[Choice] = field(default_factory=list)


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
        """For each player, the points that his mistakes lost in `bidding` and in `play`, and some counts."""
        totals = []
        for seat, player in enumerate(self.players):
            mistakes = [mistake for mistake in self.mistakes if mistake.seat == seat]
            verdicts = [decision.verdict for decision in self.decisions if decision.seat == seat]
            lost = {stage: round(sum((m.loss for m in mistakes if m.stage == stage), 0.0), 3) for stage in STAGES}
            judged = sum(verdict in (BEST, CLOSE, MISTAKE) for verdict in verdicts)
            counts = {"mistakes": len(mistakes), "judged": judged, "unknown": verdicts.count(UNKNOWN)}
            totals.append({"player": player} | lost | counts)
        return totals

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
        """As for one game, summed for each player over the `games` that he played."""
        sums: dict[str, Counter[str]] = defaultdict(Counter)
        for total in (total for game in self.games for total in game.totals):
            sums[total.pop("player")].update(total | {"games": 1})
        return [{"player": name} | {key: round(n, 3) for key, n in own.items()} for name, own in sums.items()]

    def to_dict(self) -> dict[str, Any]:
        games = [game.to_dict() for game in self.games]
        return {"format": FORMAT, "title": self.title, "points_lost": self.totals, "games": games}
