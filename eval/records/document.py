"""The JSON shape that both games' records share, read as leniently as is safe."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from offjack.agents.files import validate
from offjack.envs.cards import parse_card
from offjack.envs.deals import LOWEST_SCORE
from offjack.envs.errors import InputError, blame, quote
from offjack.envs.game import MAX_HANDS
from offjack.envs.rows import SEATS
from offjack.eval.records.record import COMPASS, OUT, Cards, Deal, Notes, Record

MAX_DEPTH = 32
MAX_NAME, MAX_TITLE, MAX_REMARK, MAX_REMARKS = 64, 128, 1024, 50  # EGN's own limits
_OLD_KEYS = {"callsannotations": "callAnnotations", "tricksannotations": "playAnnotations"}
_UNKNOWN_CARDS = ("", "x", "xx", "?", "??")


def parse_json(text: str) -> dict[str, Any]:
    too_deep = InputError(f"it is nested more than {MAX_DEPTH} deep, which no record is: check the file")
    try:
        content = json.loads(text.lstrip("\ufeff"), object_pairs_hook=_without_repeats)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise InputError(_why_not_json(text, error)) from None
    except ValueError as error:
        raise InputError(str(error).partition(";")[0]) from None
    if not isinstance(content, dict):
        raise InputError("a record is a JSON object with fileType, metadata and deals: check the file")
    level: list[Any] = [content]
    for _ in range(MAX_DEPTH):
        inside = (item for part in level for item in (part.values() if isinstance(part, dict) else part))
        level = [item for item in inside if item and isinstance(item, dict | list)]
    if level:
        raise too_deep
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for key, value in pairs:
        if seen.setdefault(fold(key), value) != value:
            raise InputError(f"the key {quote(key)} is there twice, with different values: keep one")
    return dict(pairs)


def _why_not_json(text: str, error: json.JSONDecodeError) -> str:
    if not text.strip():
        return "it is empty: check the file"
    if re.search(r"[\x00-\x08]", text[:200]):
        return "it is binary, as packed EGN (.egnb) is: convert it to plain JSON"
    mend = "use straight quotes, not curly ones" if text[error.pos : error.pos + 1] in ("“", "”") else "mend it there"
    return f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}): {mend}"


def fold(word: str) -> str:
    """A key or a keyword, with its letter case and word breaks set aside."""
    return re.sub(r"[\s_-]", "", word).lower()


def _text(limit: int) -> AfterValidator:
    return AfterValidator(lambda text: text[:limit].encode(errors="replace").decode())


Name = Annotated[str, BeforeValidator(lambda p: _name_of(p) if isinstance(p, dict) else p), _text(MAX_NAME)]
Seat = Annotated[int, Field(ge=0, lt=SEATS)]
Points = Annotated[int, Field(ge=LOWEST_SCORE, le=-LOWEST_SCORE)]
Words = Annotated[list[str], Field(max_length=32)]
Hand = Annotated[list[str | None], Field(max_length=32)]
Remarks = dict[int, Annotated[list[Annotated[str, _text(MAX_REMARK)]], Field(max_length=MAX_REMARKS)]]


def _name_of(player: dict[str, Any]) -> Any:
    return {fold(key): value for key, value in player.items()}.get("name", player)


class Part(BaseModel):
    """Keys match in any letter case. Null counts as absent. Other keys are passed over, unless they look mistyped."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, content: Any) -> Any:
        if not isinstance(content, dict) or len(content) > 100:
            raise PydanticCustomError("object", "expected a JSON object with a few keys")
        keys = {fold(name): to_camel(name) for name in cls.model_fields} | _OLD_KEYS
        given = {fold(key[:100]): value for key, value in content.items()}
        for key in sorted(given.keys() - keys.keys()):
            for meant in get_close_matches(key, keys.keys() - given.keys(), n=1, cutoff=0.85):
                raise PydanticCustomError("key", "write {meant}, not {key}", {"meant": keys[meant], "key": quote(key)})
        return {keys[key]: value for key, value in given.items() if key in keys and value is not None}


class Metadata(Part):
    title: Annotated[str, _text(MAX_TITLE)] = ""
    description: Annotated[str, _text(MAX_REMARK)] = ""
    date: Annotated[str, _text(MAX_NAME)] = ""
    players: Annotated[list[Name], Field(max_length=SEATS)] = []
    initial_score: tuple[Points, Points] = (0, 0)
    final_score: tuple[Points, Points] | None = None
    ruleset: dict[str, Any] = {}


class Document(Part):
    file_type: str
    version: str
    metadata: Metadata = Metadata.model_validate({})
    deals: Annotated[list[Any], Field(max_length=MAX_HANDS)]

    def to_record(self, game: str, rules: dict[str, Any], to_target: bool, read: Callable[["Entry"], Deal]) -> Record:
        deals, about = [], self.metadata
        for number, entry in enumerate(self.deals, 1):
            with blame(f"deal {number}"):
                if isinstance(entry, str):
                    raise InputError("it is in packed form, which offjack does not read: export the deals as JSON")
                deals.append(read(validate(Entry, entry)))
        if len(about.players) not in (0, SEATS):
            raise InputError(f"players has {len(about.players)} names: give {SEATS}, clockwise from seat 0")
        players = tuple(name.strip() or COMPASS[seat] for seat, name in enumerate(about.players)) or COMPASS
        scores = about.initial_score, about.final_score
        return Record(
            game, tuple(deals), rules, players, *scores, to_target, about.title, about.description, about.date
        )


class Start(Part):
    dealer: Seat
    up_card: str | None = None
    player_cards: Annotated[list[Hand | None], Field(max_length=SEATS)] = []


class Phase(Part):
    """Any phase of either game: what it is shows in its keys."""

    calls: Words = []
    is_alone: bool = False
    alone_defender: Annotated[int, Field(ge=-1, lt=SEATS)] = -1
    discard: str = ""
    card_exchanges: list[Any] = []
    trump: str | None = None
    kept: Annotated[list[Annotated[int, Field(ge=0, le=10)]], Field(min_length=SEATS, max_length=SEATS)] | None = None
    draws: Annotated[list[Words | None], Field(min_length=SEATS, max_length=SEATS)] | None = None
    buried: Words = []
    tricks: Annotated[list[Words], Field(max_length=10)] = []
    call_annotations: Remarks = {}
    play_annotations: Remarks = {}


class Entry(Part):
    """One of `deals`."""

    initial_state: Start
    phases: Annotated[list[Phase], Field(max_length=3)]

    def merged(self) -> Phase:
        """All the phases as one."""
        said: dict[str, Any] = {}
        for phase in self.phases:
            for key in sorted(phase.model_fields_set):
                value = getattr(phase, key)
                if value != Phase.model_fields[key].default and said.setdefault(key, value) != value:
                    raise InputError(f"two phases give different {to_camel(key)}: keep one")
        return Phase.model_construct(**said)

    def hands(self, size: int) -> tuple[Cards, ...]:
        """The known cards of each hand."""
        given = self.initial_state.player_cards or [None] * SEATS
        if len(given) != SEATS:
            raise InputError(f"playerCards has {len(given)} hands: give {SEATS}, with [] for an unknown one")
        for seat, hand in enumerate(given):
            if hand and len(hand) != size:
                raise InputError(f"the hand of seat {seat} has {len(hand)} cards: give {size}, with Xx if unknown")
        return tuple(known_cards(hand or ()) for hand in given)


def read_card(text: str) -> str:
    if re.fullmatch(r"\s*([LRB]|X.|.[XTNG])\s*", text, re.IGNORECASE):
        raise InputError(f"{quote(text)} stands for a kind of card: write the very card, as in Jc")
    return parse_card(re.sub(r"^\s*[Nn]", "9", text))


def known_cards(cards: Iterable[str | None]) -> Cards:
    return tuple(read_card(card) for card in cards if card and card.strip().lower() not in _UNKNOWN_CARDS)


def read_tricks(tricks: Sequence[Sequence[str]]) -> tuple[Cards, ...]:
    read = []
    for number, trick in enumerate(tricks, 1):
        with blame(f"trick {number}"):
            read.append(tuple(OUT if card.strip() == OUT else read_card(card) for card in trick))
    while read and not read[-1]:
        read.pop()
    return tuple(read)


def read_notes(remarks: Remarks) -> Notes:
    return {place: tuple(texts) for place, texts in remarks.items() if place >= 0 and texts}


def spell(cards: Iterable[str]) -> list[str]:
    """Cards as records spell them: `Jc`, but `BJ`."""
    return [card if card.endswith("J") else card.capitalize() for card in cards]


def spell_hands(deal: Deal, size: int) -> dict[str, Any]:
    hands = [spell(hand) + ["Xx"] * (size - len(hand)) if hand else [] for hand in deal.hands]
    return {"playerCards": hands} if any(hands) else {}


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


def check_version(found: str, newest: tuple[int, int]) -> None:
    parts = re.fullmatch(r"v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.\d+)?", found.strip(), re.IGNORECASE)
    if not parts or not (1, 0) <= (int(parts[1]), int(parts[2] or 0)) <= newest:
        known = "1.0" if newest == (1, 0) else "1.0 to {}.{}".format(*newest)
        raise InputError(f"it is version {quote(found)}, and this release reads {known}: upgrade offjack")
