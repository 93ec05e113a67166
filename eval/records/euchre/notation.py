"""Euchre Game Notation (EGN), as its published schema has it: that is version 1.4."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from offjack.envs.actions import parse_action
from offjack.envs.cards import SUIT_NAMES, SUITS
from offjack.envs.euchre.layout import HAND_SIZE
from offjack.envs.game import Game
from offjack.envs.rows import SEATS
from offjack.eval.records import document, rulesets, spelling
from offjack.eval.records.document import Document, Entry
from offjack.eval.records.euchre.deals import trick_size
from offjack.eval.records.json_text import fold
from offjack.eval.records.record import Deal, Notes, Record
from offjack.runtime.errors import InputError, blame, quote

FILE_TYPE = "Euchre Game Notation"
NEWEST, WRITTEN = (1, 6), "1.4"  # files marked 1.5 and 1.6 have been seen, and are held to the same checks
MAX_DEALS = 100  # the schema's

_ALWAYS_WRITTEN = "stick_the_dealer", "canadian_loner", "loner_lead", "defend_alone"
_FIXED = {"minrank": 9, "lonermarchscore": 4, "lonereuchredscore": 2, "numplayers": SEATS}
"""The options that we play one way only. Any other that is no house rule of ours must be off."""


class Phase(document.Phase):
    is_alone: bool = False
    alone_defender: Annotated[int, Field(ge=-1, lt=SEATS)] = -1
    discard: str = ""
    card_exchanges: list[Any] = Field([])


def read(game: Game, content: Document) -> Record:
    document.check_version(content.version, NEWEST)
    ruleset = {key: value for key, value in content.metadata.ruleset.items() if value is not None}
    with blame("ruleset"):
        target, limit = (_take_limit(ruleset, key) for key in ("winning_score", "num_deals"))
        game = Game(game.engine, _read_rules(game, ruleset) | ({"target": target} if target else {}))
    to_target = not limit if target is None else target > 0
    record = content.to_record(game, to_target, Phase, partial(_read_deal, may_defend=bool(game.rules["defend_alone"])))
    return record if limit == _implied_limit(record) else replace(record, deal_limit=limit or 0)


def _take_limit(ruleset: dict[str, Any], name: str) -> int | None:
    """Remove one of the two limits on a game's length, and return it. 0 is no limit."""
    values = [ruleset.pop(key) for key in list(ruleset) if fold(key) == fold(name)]
    if not values:
        return None
    number = str(values[0]).strip().lower().replace("false", "0")
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise InputError(f"{name} cannot be {quote(values[0])}: use a whole number, or 0 for no limit")
    return int(number)


def _implied_limit(record: Record) -> int:
    """The schema wants `num_deals` wherever there is no target."""
    return 0 if record.to_target else max(len(record.deals), 1)


def _read_rules(game: Game, ruleset: dict[str, Any]) -> dict[str, Any]:
    ours = rulesets.rule_names(game)
    for key, value in ruleset.items():
        usual = (str(_FIXED[fold(key)]),) if fold(key) in _FIXED else ("false", "0")
        if fold(key) not in ours and fold(str(value)) not in usual:
            played = _FIXED.get(fold(key), "it off")
            raise InputError(f"offjack does not play {quote(key)} set to {quote(value)}: use a game with {played}")
    return {ours[fold(key)]: value for key, value in ruleset.items() if fold(key) in ours}


def _read_deal(entry: Entry[Phase], may_defend: bool) -> Deal:
    start, said = entry.initial_state, entry.merged(Phase)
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
        calls += _answers(said, (start.dealer + len(calls)) % SEATS) if may_defend else []
    tricks = document.read_tricks(said.tricks, unknown_cards=True)
    return Deal(
        dealer=start.dealer,
        hands=hands,
        up_card=up_card,
        calls=tuple(calls),
        put_down=document.known_cards([said.discard]),
        tricks=tricks,
        call_notes=document.read_notes(said.call_annotations),
        play_notes=_notes_by_card(document.read_notes(said.play_annotations), trick_size(calls)),
    )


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


def _answers(said: Phase, loner: int) -> list[str]:
    """What the defenders said to a loner. Without `defend_alone`, the schema gives `aloneDefender` no meaning."""
    if said.alone_defender < 0:
        return ["pass", "pass"] if said.tricks else []
    if said.alone_defender % 2 == loner % 2:
        raise InputError("aloneDefender is on the loner's team: name an opponent, or -1")
    return ["defend alone"] if said.alone_defender == (loner + 1) % SEATS else ["pass", "defend alone"]


def write(record: Record) -> dict[str, Any]:
    if len(record.deals) > MAX_DEALS:
        raise InputError(f"an EGN file holds at most {MAX_DEALS} deals, not {len(record.deals)}: split the record")
    game = record.load_game()
    rules = rulesets.spell_rules(game, _ALWAYS_WRITTEN)
    ruleset = {key: value.upper() if isinstance(value, str) else value for key, value in rules.items()}
    if record.to_target:
        ruleset["winning_score"] = game.target
    if limit := record.deal_limit or _implied_limit(record):
        ruleset["num_deals"] = limit
    return spelling.spell_record(record, FILE_TYPE, WRITTEN, ruleset, map(_write_deal, record.deals))


def _write_deal(deal: Deal) -> tuple[dict[str, Any], list[dict[str, Any]]]:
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
    size = trick_size(deal.calls)
    notes = {place // size * SEATS + place % size: texts for place, texts in deal.play_notes.items()}
    play = spelling.spell_play(replace(deal, play_notes=notes))
    return spelling.spell_start(deal, HAND_SIZE), [
        bidding | spelling.spell_notes("callAnnotations", deal.call_notes),
        *play,
    ]
