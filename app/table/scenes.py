"""A position as the page draws it. Hands come from the caller, and all else in a scene is public."""

from collections.abc import Callable, Sequence
from typing import Any

from offjack.envs.cards import SUIT_NAMES
from offjack.envs.euchre import layout as euchre
from offjack.envs.game import Game
from offjack.envs.pitch import layout as pitch
from offjack.envs.rows import AUCTION, DONE, NO_SUIT, NOBODY, PLAY, SEATS, Row
from offjack.envs.transcript import Move, contract_of
from offjack.eval.coach import Review
from offjack.eval.records import Record
from offjack.eval.records.replay import replay

Json = dict[str, Any]


def scene(game: Game, row: Row, moves: Sequence[Move], hands: Sequence[Sequence[str]]) -> Json:
    names, phase, trick = game.engine.action_names(row), int(row["phase"]), int(row["trick"])

    def played_to(number: int) -> list[Json]:
        cards = {names[slot] for slot in range(game.engine.card_actions) if row["tricks"][number] >> slot & 1}
        return [{"seat": seat, "card": name} for seat, name, _ in moves if name in cards]

    shared = {
        "game": game.name,
        "phase": {AUCTION: "auction", PLAY: "play", DONE: "done"}.get(phase),
        "dealer": int(row["dealer"]),
        "turn": None if phase == DONE else int(row["seat"]),
        "maker": None if row["maker"] == NOBODY else int(row["maker"]),
        "contract": contract_of(game, row),
        "trump": None if row["trump"] == NO_SUIT else SUIT_NAMES[row["trump"]],
        "calls": [{"seat": seat, "call": name} for seat, name, _ in moves if name and name not in game.engine.cards],
        "hands": [list(hand) for hand in hands],
        "trick": played_to(trick),
        "last_trick": played_to(trick - 1) if trick else [],
        "taken": row["taken"].tolist(),
        "points": row["points"].tolist(),
        "score": (row["score"] + row["points"]).tolist(),
        "target": int(row["target"]),
    }
    return shared | _OWN[game.name](game, row, shared)


def _euchre(game: Game, row: Row, shared: Json) -> Json:
    played = [int(cards).bit_count() for cards in row["played"]]
    extra = [int(row["phase"] == euchre.DISCARD and seat == row["dealer"]) for seat in range(SEATS)]
    return {
        "phase": shared["phase"] or ("discard" if row["phase"] == euchre.DISCARD else "defence"),
        "counts": [euchre.HAND_SIZE + extra[seat] - played[seat] for seat in range(SEATS)],
        "remarks": ["sits out" if row["sitting_out"] >> seat & 1 else "" for seat in range(SEATS)],
        "up_card": euchre.CARDS[row["up_card"]],
        "turned_down": bool(row["passes"] >= SEATS),
        "last_winner": int(row["leader"]) if shared["last_trick"] else None,
        "unit": "tricks",
    }


def _pitch(game: Game, row: Row, shared: Json) -> Json:
    """After the draw, nobody knows how many cards another player holds: `counts` has None there."""
    trumps, drawn = game.engine.action_names(row)[: pitch.SLOTS], row["trump"] != NO_SUIT
    out = [bool(row["shown_out"] >> seat & 1) for seat in range(SEATS)]
    best: Json = max(shared["last_trick"], key=lambda play: trumps.index(play["card"]), default={})
    return {
        "phase": shared["phase"] or ("naming" if row["phase"] == pitch.NAMING else "burying"),
        "counts": [0 if gone else None for gone in out] if drawn else [game.engine.hand_size(game.rules)] * SEATS,
        "remarks": [f"kept {kept}{', out' * gone}" * bool(drawn) for kept, gone in zip(row["kept"], out, strict=True)],
        "buried": [card for slot, card in enumerate(trumps) if row["buried"] >> slot & 1],
        "last_winner": best.get("seat"),
        "unit": "points",
    }


_OWN: dict[str, Callable[[Game, Row, Json], Json]] = {"euchre": _euchre, "pitch": _pitch}


def walk_through(record: Record, review: Review) -> Json:
    """A review, with a scene before each decision and one after each deal. Guessed cards stay face down."""
    game, content = record.load_game(), review.to_dict()
    for deal, played in zip(content["deals"], replay(record), strict=True):
        deal["scenes"] = [
            scene(game, row, played.moves[:turn], [played.holding(game, turn, seat) for seat in range(SEATS)])
            for turn, row in enumerate(played.positions)
        ]
    return content
