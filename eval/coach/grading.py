"""Grading each decision of a record by what its player could know.

Every decision gets a quick look. Those where another move seems better are then measured on more deals, all
fresh, so that the luck which raised the doubt cannot also settle it.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from offjack.agents.registry import Search
from offjack.envs.game import Game
from offjack.envs.rows import NOBODY, PLAY, SEATS, Rows, join
from offjack.envs.transcript import contract_of
from offjack.eval.coach.judge import MIN_SAMPLES, Z95, Choice, make_judge, weigh
from offjack.eval.coach.verdicts import (
    BEST,
    CLOSE,
    FORCED,
    MISTAKE,
    SKIPPED,
    STAGES,
    UNKNOWN,
    DealReview,
    Decision,
    Review,
)
from offjack.eval.records.record import Record
from offjack.eval.records.replay import Replay, completions, replay
from offjack.runtime.pool import Pool
from offjack.runtime.progress import progress_bar

SAMPLES = 600
QUICK_SHARE = 6  # the first look takes this many times fewer
SURE = 3.0
"""Standard errors by which a mistake must lose. A game has many decisions, so two would accuse some by chance."""
SMALLEST_MISTAKE = 0.05
MAX_COMPLETIONS = 9


def review(
    record: Record,
    *,
    bot: object = "best",
    samples: int = SAMPLES,
    seed: int = 0,
    seats: Collection[int] = range(SEATS),
    workers: int | None = None,
    progress: bool = False,
) -> Review:
    """Grade the decisions of these `seats`. The result does not depend on `workers`."""
    game, replays, pool = record.load_game(), replay(record), Pool(workers)
    judge = make_judge(game, bot, samples, seed)
    quick = make_judge(game, judge, max(samples // QUICK_SHARE, MIN_SAMPLES), seed ^ 1)
    deals = []
    with progress_bar("Reviewing", len(replays), progress) as advance:
        for deal in pool.map(partial(_review_deal, (quick, judge), record.players, seats), enumerate(replays, 1)):
            deals.append(deal)
            advance(1)
    score = replays[-1].score if replays else record.initial_score
    remarks = [f"Deal {deal.number} is unfinished, and scores nothing." for deal in deals if not deal.finished]
    remarks += [
        f"Deal {number} has unknown cards. They are taken to win no trick, and no play after the first is judged."
        for number, played in enumerate(replays, 1)
        if played.guess.points
    ]
    if record.final_score and record.final_score != score:
        remarks.append("The record gives the final score as {}-{}, but its deals do not.".format(*record.final_score))
    return Review(game.name, game.rules, record.title, record.players, judge.name, samples, seed, score, remarks, deals)


def _review_deal(
    judges: tuple[Search, Search], players: Sequence[str], seats: Collection[int], numbered: tuple[int, Replay]
) -> DealReview:
    (number, played), game = numbered, judges[0].game
    possible = completions(game, played, players)
    decisions = [_describe(game, played, number, turn) for turn in range(len(played.moves))]
    cases: list[tuple[int, Rows]] = []  # a decision has a view for each thing that its player may have known
    for turn, decision in enumerate(decisions):
        if decision.seat not in seats:
            continue
        views = _views(game, played, possible, turn)
        if not views:
            decisions[turn] = replace(decision, verdict=UNKNOWN, why=_why_unknown(game, played, turn))
        elif len(set(game.equals(views[0])[0]) - {-1}) == 1:
            decisions[turn] = replace(decision, verdict=FORCED)
        else:
            cases += [(turn, view) for view in views]
    weighed = _weigh_twice(judges, [view for _, view in cases], [decisions[turn].move for turn, _ in cases])
    for turn in {turn for turn, _ in cases}:
        opinions = [options for (case, _), options in zip(cases, weighed, strict=True) if case == turn]
        decisions[turn] = _agree([_grade(decisions[turn], options) for options in opinions])
    end = played.positions[-1]
    maker = None if end["maker"] == NOBODY else int(end["maker"])
    return DealReview(
        number=number,
        dealer=played.deal.dealer,
        up_card=played.deal.up_card,
        maker=maker,
        contract=contract_of(game, end),
        finished=played.finished,
        points=end["points"].tolist(),
        score=played.score,
        decisions=decisions,
    )


def _describe(game: Game, played: Replay, number: int, turn: int) -> Decision:
    move, (*earlier, recorded) = played.moves[turn], played.guess.moves[: turn + 1]
    return Decision(
        deal=number,
        turn=turn,
        place=recorded.place,
        seat=move.seat,
        stage=STAGES[played.actions[turn] < game.engine.card_actions],
        move=move.name,
        holding=played.holding(game, turn, move.seat),
        trick=[card.name for card in earlier if move.phase == PLAY and card.place == recorded.place],
        notes=recorded.notes,
        verdict=SKIPPED,
    )


def _views(game: Game, played: Replay, possible: list[Replay], turn: int) -> list[Rows]:
    """The mover's view; or, if he knew one card more than the record does, each that he may have had; or none."""
    move = played.moves[turn]
    for cases in ([played], possible if move.phase == PLAY and len(possible) <= MAX_COMPLETIONS else []):
        one_hand = len({int(case.positions["hands"][turn, move.seat]) for case in cases}) == 1
        if one_hand and move.name and all(move.seat in case.known(turn).seats for case in cases):
            return [game.view(case.positions[turn : turn + 1]) for case in cases]
    return []


def _why_unknown(game: Game, played: Replay, turn: int) -> str:
    seat, hand = played.moves[turn].seat, played.holding(game, 0, played.moves[turn].seat)
    all_but_one = len(hand) + 1 >= game.engine.hand_size(game.rules)
    discarded_unseen = any(not move.name and move.seat == seat for move in played.moves)
    return "the discard is unknown" if discarded_unseen and all_but_one else "the hand is unknown"


def _weigh_twice(judges: tuple[Search, Search], views: list[Rows], moves: list[str | None]) -> list[list[Choice]]:
    if not views:
        return []
    batch = join(views)
    weighed = weigh(judges[0], batch)
    doubtful = [case for case, move in enumerate(moves) if _taken(weighed[case], move).loss > 0]
    for case, options in zip(doubtful, weigh(judges[1], batch.take(doubtful)) if doubtful else (), strict=True):
        weighed[case] = options
    return weighed


def _taken(options: list[Choice], move: str | None) -> Choice:
    return next(option for option in options if move in option.moves)


def _grade(decision: Decision, options: list[Choice]) -> Decision:
    taken = _taken(options, decision.move)
    if not taken.loss:
        return replace(decision, verdict=BEST, options=options)
    clear = taken.loss >= SMALLEST_MISTAKE and taken.loss > SURE * taken.loss_margin / Z95
    figures: dict[str, Any] = {"better": options[0].moves, "loss": taken.loss, "margin": taken.loss_margin}
    return replace(decision, verdict=MISTAKE if clear else CLOSE, options=options, **figures)


def _agree(grades: list[Decision]) -> Decision:
    """One verdict from those for each possible discard: the mildest, unless the discard decides it."""
    mildest = min(grades, key=lambda grade: grade.loss)
    if len({grade.verdict == MISTAKE for grade in grades}) == 1:
        return mildest
    unclear = "the discard is unknown, and the verdict turns on it"
    return replace(mildest, verdict=UNKNOWN, why=unclear, better=(), loss=0.0, margin=0.0, options=[])
