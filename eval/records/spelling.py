"""Writing the JSON shape that all records share."""

import re
from collections.abc import Iterable
from typing import Any

from offjack.eval.records.document import MAX_NAME, MAX_REMARK, MAX_TITLE
from offjack.eval.records.record import Deal, Notes, Record


def spell(cards: Iterable[str]) -> list[str]:
    """Cards as records spell them: `Jc`, but `BJ`."""
    return [card if card.endswith("J") else card.capitalize() for card in cards]


def spell_start(deal: Deal, size: int) -> dict[str, Any]:
    """A deal's initial state."""
    start: dict[str, Any] = {"dealer": deal.dealer}
    if deal.up_card:
        (start["upCard"],) = spell([deal.up_card])
    if any(deal.hands):
        start["playerCards"] = [spell(hand) + ["Xx"] * (size - len(hand)) if hand else [] for hand in deal.hands]
    return start


def spell_notes(key: str, notes: Notes) -> dict[str, Any]:
    spelled = {str(place): [text[:MAX_REMARK] for text in texts] for place, texts in notes.items()}
    return {key: spelled} if spelled else {}


def spell_play(deal: Deal) -> list[dict[str, Any]]:
    play = {"type": "TRICK_PLAY", "tricks": [spell(trick) for trick in deal.tricks]}
    return [play | spell_notes("playAnnotations", deal.play_notes)] if deal.tricks else []


def spell_record(
    record: Record,
    file_type: str,
    version: str,
    ruleset: dict[str, Any],
    deals: Iterable[tuple[dict[str, Any], list[dict[str, Any]]]],
) -> dict[str, Any]:
    """The whole document, given each deal's initial state and phases."""
    dated = re.fullmatch(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?", record.date)
    metadata = {
        "title": record.title[:MAX_TITLE],
        "description": record.description[:MAX_REMARK],
        "date": record.date if dated else "",
        "players": [name[:MAX_NAME] for name in record.players],
        "initialScore": list(record.initial_score),
        "finalScore": list(record.final_score or ()),
        "ruleset": ruleset,
    }
    entries = [
        {"dealNumber": number, "initialState": start, "phases": [{"phaseNumber": n} | p for n, p in enumerate(phases)]}
        for number, (start, phases) in enumerate(deals)
    ]
    given = {key: value for key, value in metadata.items() if value}
    return {"fileType": file_type, "version": version, "metadata": given, "deals": entries}
