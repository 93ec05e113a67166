"""A position as the page draws it. Hands come from the caller, and all else in a scene is public."""

from collections.abc import Callable, Sequence

from offjack.app.table.store import Json
from offjack.app.table.wording import rules_in_force
from offjack.envs.cards import SUIT_NAMES
from offjack.envs.euchre import layout as euchre
from offjack.envs.game import Game
from offjack.envs.pitch import layout as pitch
from offjack.envs.pitch.names import card_names, drawn_names
from offjack.envs.rows import AUCTION, DONE, NO_SUIT, NOBODY, PLAY, SEATS, Row, Rows
from offjack.envs.transcript import Move, contract_of
from offjack.eval.coach import Review
from offjack.eval.coach.results import tell_result
from offjack.eval.coach.words import say_move
from offjack.eval.records import Record
from offjack.eval.records.replay import replay


def scene(
    game: Game, rows: Rows, moves: Sequence[Move], hands: Sequence[Sequence[str]], players: Sequence[str]
) -> Json:
    row, calls = rows[0], [(turn, m) for turn, m in enumerate(moves) if m.name and m.name not in game.engine.cards]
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
        "calls": [{"seat": move.seat, "call": move.name} for _, move in calls],
        "said": [say_move(game.name, str(move.name), turn, move.phase) for turn, move in calls],
        "hands": [list(hand) for hand in hands],
        "trick": played_to(trick),
        "last_trick": played_to(trick - 1) if trick else [],
        "taken": row["taken"].tolist(),
        "points": row["points"].tolist(),
        "score": (row["score"] + row["points"]).tolist(),
        "target": int(row["target"]),
        "result": tell_result(game, rows, players),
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


def own_draw(game: Game, view: Row) -> Json:
    """In Pitch, the cards that the viewer threw away when trump was named, and those that came in their place."""
    if game.name != "pitch" or view["trump"] == NO_SUIT:
        return {}
    trumps, dealt = game.engine.action_names(view)[: pitch.SLOTS], card_names(view["dealt"][view["viewer"]])
    drawn = drawn_names(view, view["viewer"])
    thrown, useful = [card for card in dealt if card not in trumps], [card for card in drawn if card in trumps]
    return {"draw": {"thrown": thrown, "trumps": useful, "others": [card for card in drawn if card not in trumps]}}


def walk_through(record: Record, review: Review) -> Json:
    """A review, with a scene before each decision and one after each deal. Guessed cards stay face down."""
    game, content = record.load_game(), review.to_dict()
    for deal, played in zip(content["deals"], replay(record), strict=True):
        deal["scenes"] = []
        for turn in range(len(played.positions)):
            hands = [played.holding(game, turn, seat) for seat in range(SEATS)]
            deal["scenes"].append(scene(game, played.positions[turn:], played.moves[:turn], hands, record.players))
    return content | {"rules": rules_in_force(game)}
