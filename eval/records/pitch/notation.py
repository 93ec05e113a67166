"""The Pitch record: EGN's shape, with a phase for the draw."""

from functools import partial
from typing import Any

from offjack.envs.actions import parse_action
from offjack.envs.cards import SUIT_NAMES
from offjack.envs.game import Game, load_game
from offjack.envs.rows import SEATS
from offjack.eval.records import document, spelling
from offjack.eval.records.document import Document, Entry
from offjack.eval.records.json_text import fold
from offjack.eval.records.record import Deal, Record
from offjack.runtime.errors import InputError, blame

FILE_TYPE = "Pitch Game Record"
NEWEST, WRITTEN = (1, 0), "1.0"
_CALLS = ["pass", *(f"bid {amount}" for amount in range(1, 11))]


def read(content: Document) -> Record:
    document.check_version(content.version, NEWEST)
    engine = load_game("pitch").engine
    names = {fold(name): name for name in ("target", *(option.name for option in engine.house_rules))}
    rules = {names.get(fold(key), key): value for key, value in content.metadata.ruleset.items() if value is not None}
    to_target = rules.get("target") not in (0, "0")
    with blame("ruleset"):
        game = Game(engine, rules if to_target else rules | {"target": engine.target})
    return content.to_record("pitch", game.rules, to_target, partial(_read_deal, size=engine.hand_size(game.rules)))


def _read_deal(entry: Entry, size: int) -> Deal:
    said, hands, calls = entry.merged(), entry.hands(size), []
    for seat, hand in enumerate(entry.initial_state.player_cards):
        if hand and len(hand) < size:
            raise InputError(f"the hand of seat {seat} has {len(hand)} cards: give {size}, with Xx if unknown")
    for number, call in enumerate(said.calls, 1):
        with blame(f"call {number}"):
            calls.append(_CALLS[parse_action(call, _CALLS)])
    if said.trump:
        with blame("trump"):
            calls.append(SUIT_NAMES[parse_action(said.trump, list(SUIT_NAMES))])
    elif said.kept or any(draw is not None for draw in said.draws or ()):
        raise InputError("the draw is given, but its trump is missing: add it")
    return Deal(
        dealer=entry.initial_state.dealer,
        hands=tuple(hand if len(hand) == size else () for hand in hands),  # part of a hand decides nothing
        calls=tuple(calls),
        kept=tuple(said.kept) if said.kept else None,
        draws=tuple(_read_draw(draw) for draw in said.draws or [None] * SEATS),
        put_down=tuple(map(document.read_card, said.buried)),
        tricks=document.read_tricks(said.tricks, unknown_cards=False),
        call_notes=document.read_notes(said.call_annotations),
        play_notes=document.read_notes(said.play_annotations),
    )


def _read_draw(draw: list[str] | None) -> tuple[str, ...] | None:
    return None if draw is None else tuple(map(document.read_card, draw))


def write(record: Record) -> dict[str, Any]:
    game = record.load_game()
    ruleset = game.rules if record.to_target else game.rules | {"target": 0}
    deals = (_write_deal(deal, game.engine.hand_size(game.rules)) for deal in record.deals)
    return spelling.spell_record(record, FILE_TYPE, WRITTEN, ruleset, deals)


def _write_deal(deal: Deal, size: int) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    calls = ["Pass" if call == "pass" else call.removeprefix("bid ") for call in deal.calls[:SEATS]]
    phases: list[dict[str, Any]] = [
        {"type": "PITCH_BIDDING", "calls": calls} | spelling.spell_notes("callAnnotations", deal.call_notes)
    ]
    for trump in deal.calls[SEATS:]:
        draws = [None if draw is None else spelling.spell(draw) for draw in deal.draws]
        kept, buried = deal.kept and list(deal.kept), spelling.spell(deal.put_down)
        phases.append({"type": "PITCH_DRAW", "trump": trump[0], "kept": kept, "draws": draws, "buried": buried})
    return {"dealer": deal.dealer} | spelling.spell_hands(deal, size), phases + spelling.spell_play(deal)
