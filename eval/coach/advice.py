"""Advice for one decision, from what the player types."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from offjack.agents.playbook import playbook_of
from offjack.agents.registry import Search, load
from offjack.agents.shipped import rule_files
from offjack.envs.game import Game, load_game
from offjack.envs.rows import DONE, SEATS, Rows
from offjack.eval.coach import typed
from offjack.eval.coach.judge import make_judge, weigh
from offjack.eval.coach.marking import clearly_beats
from offjack.eval.coach.reasons import Choice, reason
from offjack.eval.coach.words import say_move
from offjack.eval.records.record import Deal
from offjack.eval.records.replay import Replay, replay_deal
from offjack.eval.records.scorebook import scorebook_of
from offjack.runtime.errors import InputError, blame
from offjack.runtime.pool import one_torch_thread

FORMAT = 1
SAMPLES = 1000
DEALER = 0
UNSEEN = "(unseen)"
SEAT_NAMES = ("the dealer", "seat 1", "seat 2", "seat 3")


@dataclass(frozen=True)
class Advice:
    game: str
    bot: str
    samples: int
    seat: str
    holding: list[str]
    options: list[Choice]
    """The best first."""
    rules: dict[str, str]
    """What the published rule and our `card` would do."""
    so_far: tuple[str, ...] = ()
    """The score and the moves as they were understood, each move with its player."""
    reason: str = ""
    """One sentence on the first option against the second."""
    clear: bool = False
    """Whether the samples tell those two apart."""
    key_cards: list[dict[str, Any]] = field(default_factory=list)
    """Unseen cards that matter, each with the probability of each place that it may be in."""
    by_the_book: dict[str, str] = field(default_factory=dict)
    """`rules`, in a player's words."""

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT} | asdict(self)


def advise(
    game: str | Game,
    hand: str,
    seat: str | int,
    *,
    up_card: str | None = None,
    bids: str = "",
    played: str = "",
    put_down: str = "",
    kept: str | None = None,
    score: str | None = None,
    bot: object = "best",
    samples: int = SAMPLES,
    seed: int = 0,
) -> Advice:
    """Value every option of the player in `seat`: 1, 2 or 3 from the dealer's left, or `dealer`.

    The other arguments are text as `offjack advise` takes it. `put_down` is Euchre's discard or Pitch's buried cards.
    """
    game, me = load_game(game), typed.seat(seat)
    with blame("the hand"):
        cards = typed.cards(hand)
    with blame("the up-card"):
        up = typed.one_card(up_card)
    scorebook = scorebook_of(game.name)
    if bool(up) != scorebook.has_up_card:
        raise InputError(f"{game.name} has no up-card: leave it out" if up else "the up-card is missing: give it")
    with blame("the bids"):
        calls = typed.calls(bids, up) or ("pass",) * ((me - 1) % SEATS)
    with blame("the cards played"):
        plays, size = (
            typed.cards(played, gaps=scorebook.marks_skipped_turns),
            max(SEATS - sum("alone" in call for call in calls), 1),
        )
    deal = Deal(
        dealer=DEALER,
        hands=tuple(cards if other == me else () for other in range(SEATS)),
        up_card=up,
        calls=calls,
        put_down=typed.cards(put_down),
        kept=None if kept is None else typed.kept(kept),
        tricks=tuple(plays[start : start + size] for start in range(0, len(plays), size)),
    )
    _check_fits(game, deal, me)
    points, target = ((0, 0), 0) if score is None else (typed.score(score, game), game.target)
    position = replay_deal(game, deal, SEAT_NAMES, points[::-1] if me % 2 else points, target)
    row = position.positions[-1]
    if row["phase"] == DONE:
        raise InputError("the hand is over, so there is nothing to choose: leave out the last move")
    if me not in position.known(-1).seats:
        size, discarded = game.engine.hand_size(game.rules), any(not m.name and m.seat == me for m in position.moves)
        mend = "give your discard too" if discarded else f"give the {size} you were dealt, or all that you still hold"
        raise InputError(f"the hand has {len(cards)} cards, which leaves some of yours unknown: {mend}")
    if row["seat"] != me:
        turn = f"it is the turn of {SEAT_NAMES[row['seat']]}, not of {SEAT_NAMES[me]}"
        raise InputError(f"{turn}: give every bid and card up to your own turn")
    so_far = [f"score: you {points[0]}, they {points[1]}"] * bool(target) + _retell(position)
    return advice_for(make_judge(game, bot, samples, seed), game.view(position.positions[-1:]), so_far)


def _retell(played: Replay) -> list[str]:
    """A line for the auction, and one for each later step."""
    steps: dict[str, list[str]] = {}
    for move, recorded in zip(played.moves, played.guess.moves, strict=True):
        step = "bids" if recorded.place.startswith("call") else recorded.place
        steps.setdefault(step, []).append(f"{SEAT_NAMES[move.seat]} {move.name or UNSEEN}")
    return [f"{step}: {', '.join(made)}" for step, made in steps.items()]


def _check_fits(game: Game, deal: Deal, me: int) -> None:
    """Refuse what the game has no use for, and a hand of a size that nobody holds."""
    scorebook_of(game.name).check_typed(game, deal, me)
    size, hand = game.engine.hand_size(game.rules), deal.hands[me]
    if not hand or len(set(hand) - {deal.up_card}) > size:
        raise InputError(f"the hand has {len(hand)} cards: give the {size} you were dealt, or all that you still hold")


def advice_for(judge: Search, view: Rows, so_far: Sequence[str] = ()) -> Advice:
    """Advice for the seat to act in one view."""
    game, seat = judge.game, int(view["seat"][0])
    playbook, names = playbook_of(game), game.engine.action_names(view[0])
    guides = [name for name in (playbook and playbook.published, "card") if name in rule_files(game)]
    with one_torch_thread():
        (found,) = weigh(judge, view)
    (best, *others), rules = (options := found.choices()), {str(n): names[load(game, n).act(view)[0]] for n in guides}
    clear = not others or clearly_beats(found, best.moves, others[0].moves)
    books = {
        "offjack's rules of thumb" if name == "card" else "the usual rules of thumb": move
        for name, move in rules.items()
    }
    return Advice(
        game=game.name,
        bot=judge.name,
        samples=judge.samples,
        seat=SEAT_NAMES[(seat - view["dealer"][0]) % SEATS],
        holding=game.engine.hand_names(view[0], seat),
        options=options,
        rules=rules,
        so_far=tuple(so_far),
        reason=reason(best, others[0] if others else None, clear),
        clear=clear,
        key_cards=found.key_cards,
        by_the_book={
            book: say_move(game.name, move, view["turn"][0], view["phase"][0]) for book, move in books.items()
        },
    )
