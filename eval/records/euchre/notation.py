"""Euchre Game Notation (EGN). Versions 1.0 to 1.6 are read, and 1.4 is written."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from offjack.envs.actions import parse_action
from offjack.envs.cards import SUIT_NAMES, SUITS
from offjack.envs.euchre.layout import HAND_SIZE
from offjack.envs.game import load_game
from offjack.envs.rows import SEATS
from offjack.eval.records import document, spelling
from offjack.eval.records.document import Document, Entry, Phase
from offjack.eval.records.json_text import fold
from offjack.eval.records.record import Deal, Notes, Record
from offjack.runtime.errors import InputError, blame, quote

FILE_TYPE = "Euchre Game Notation"
NEWEST, WRITTEN = (1, 6), "1.4"
MAX_DEALS = 100  # the schema's

_HOUSE_RULES = {
    "std": "stick_the_dealer",
    "canadian": "canadian_loner",
    "loner_lead": "loner_lead",
    "defend_alone": "defend_alone",
    "winning_score": "target",
}
_FIXED = {"minrank": 9, "lonermarchscore": 4, "lonereuchredscore": 2, "numplayers": SEATS}
"""The options that we play one way only. Any other must be off."""


def read(content: Document) -> Record:
    document.check_version(content.version, NEWEST)
    with blame("ruleset"):
        rules, to_target = _read_rules(content.metadata.ruleset)
    return content.to_record("euchre", rules, to_target, partial(_read_deal, may_defend=rules["defend_alone"]))


def _read_rules(ruleset: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    ours = {fold(theirs): name for theirs, name in _HOUSE_RULES.items()}
    rules, to_target = dict[str, Any](), True
    for key, value in ruleset.items():
        option, off = fold(key), value is None or fold(str(value)) in ("false", "0")
        if option == "numdeals":
            to_target &= off
        elif option == "winningscore" and off:
            to_target &= value is None
        elif option in ours:
            rules |= {} if value is None else {ours[option]: value}
        elif not (value is None or str(value) == str(_FIXED[option]) if option in _FIXED else off):
            played = _FIXED.get(option, "it off")
            raise InputError(f"offjack does not play {quote(key)} set to {quote(value)}: use a game with {played}")
    return load_game("euchre", **rules).rules, to_target


def _read_deal(entry: Entry, may_defend: bool) -> Deal:
    start, said = entry.initial_state, entry.merged()
    if start.up_card is None:
        raise InputError("upCard is missing: add it")
    if said.card_exchanges:
        raise InputError("offjack does not play cardExchanges (partners_best, go_under): use a game without them")
    up_card, hands = document.read_card(start.up_card), entry.hands(HAND_SIZE)
    if any(up_card in hand for hand in hands):
        raise InputError(f"{up_card} is there twice, as the up-card and in a hand: give the hands as they were dealt")
    calls = [_read_call(call, number, up_card) for number, call in enumerate(said.calls, 1)]
    if said.is_alone and calls and calls[-1] != "pass":
        calls[-1] += " alone"
        calls += _answers(said, (start.dealer + len(calls)) % SEATS, may_defend)
    tricks = document.read_tricks(said.tricks, unknown_cards=True)
    return Deal(
        dealer=start.dealer,
        hands=hands,
        up_card=up_card,
        calls=tuple(calls),
        put_down=document.known_cards([said.discard]),
        tricks=tricks,
        call_notes=document.read_notes(said.call_annotations),
        play_notes=_notes_by_card(document.read_notes(said.play_annotations), _trick_size(calls)),
    )


def _trick_size(calls: Sequence[str]) -> int:
    return SEATS - sum(call.endswith("alone") for call in calls)


def _notes_by_card(notes: Notes, size: int) -> Notes:
    """EGN numbers a play `trick * 4 + card`, even where a trick has fewer. A number to spare means its last card."""
    found: dict[int, tuple[str, ...]] = {}
    for number, texts in sorted(notes.items()):
        place = number // SEATS * size + min(number % SEATS, size - 1)
        found[place] = found.get(place, ()) + texts
    return found


def _read_call(call: str, number: int, up_card: str) -> str:
    names = ["pass", *SUIT_NAMES, "order"]
    with blame(f"call {number}"):
        if fold(call) in ("n", "x"):
            what = "no trump (allow_no_trump)" if fold(call) == "n" else "a suit that is left unsaid"
            raise InputError(f"offjack does not play {quote(call)}, a call of {what}: name a suit")
        name = names[parse_action(call, names)]
    return SUIT_NAMES[SUITS.index(up_card[-1])] if name == "order" and up_card[-1] in SUITS else name


def _answers(said: Phase, loner: int, may_defend: bool) -> list[str]:
    """What the defenders said to a loner."""
    if said.alone_defender < 0:
        return ["pass", "pass"] if may_defend and said.tricks else []
    if not may_defend or said.alone_defender % 2 == loner % 2:
        raise InputError("aloneDefender must be an opponent of the loner, under a ruleset with defend_alone")
    return ["defend alone"] if said.alone_defender == (loner + 1) % SEATS else ["pass", "defend alone"]


def write(record: Record) -> dict[str, Any]:
    if len(record.deals) > MAX_DEALS:
        raise InputError(f"an EGN file holds at most {MAX_DEALS} deals, not {len(record.deals)}: split the record")
    rules = record.load_game().rules
    ruleset: dict[str, Any] = {theirs: rules[name] for theirs, name in _HOUSE_RULES.items()}
    ruleset["loner_lead"] = ruleset["loner_lead"].upper()
    if not record.to_target:
        del ruleset["winning_score"]
        ruleset["num_deals"] = max(len(record.deals), 1)
    return spelling.spell_record(record, FILE_TYPE, WRITTEN, ruleset, map(_write_deal, record.deals))


def _write_deal(deal: Deal) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    start = {"dealer": deal.dealer, "upCard": str(deal.up_card).capitalize()} | spelling.spell_hands(deal, HAND_SIZE)
    passes = next((place for place, call in enumerate(deal.calls) if call != "pass"), len(deal.calls))
    bidding: dict[str, Any] = {"type": "EUCHRE_BIDDING", "calls": ["Pass"] * passes}
    if passes < len(deal.calls):
        contract, *answers = deal.calls[passes:]
        bidding["calls"].append("Order" if passes < SEATS else contract[0])
        bidding["isAlone"] = contract.endswith("alone")
        if "defend alone" in answers:
            bidding["aloneDefender"] = (deal.dealer + passes + 2 * len(answers)) % SEATS
    if deal.put_down:
        bidding["discard"] = deal.put_down[0].capitalize()
    size = _trick_size(deal.calls)
    notes = {place // size * SEATS + place % size: texts for place, texts in deal.play_notes.items()}
    play = spelling.spell_play(replace(deal, play_notes=notes))
    return start, [bidding | spelling.spell_notes("callAnnotations", deal.call_notes), *play]
