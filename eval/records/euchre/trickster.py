"""Trickster Cards' logs of Euchre. Their cards are written suit first."""

import re
from collections.abc import Sequence
from dataclasses import replace

from offjack.envs.actions import call_words
from offjack.envs.cards import SUIT_NAMES, SUITS, TRUMP_NAMES, parse_card
from offjack.envs.euchre.layout import HAND_SIZE, RANKINGS, SLOT_OF, TRICKS, UNDER
from offjack.envs.game import Game
from offjack.envs.rows import NO_TRUMP, SEATS, partner
from offjack.eval.records.euchre.calls import JOKER, answers, loner_of, whole_calls
from offjack.eval.records.guess import in_tricks
from offjack.eval.records.record import COMPASS, OUT, Cards, Deal, Record, Swap
from offjack.eval.records.replay import replay
from offjack.eval.records.trickster import Log, not_played, seat_named
from offjack.runtime.errors import InputError, blame, quote

_SWITCHES = {
    "stickthedealer": "stick_the_dealer",
    "allownotrump": "no_trump",
    "callforbest": "partners_best",
    "alonetake5": "alone_takes_five",
    "withjoker": "benny",
    "defendalone": "defend_alone",
    "gounder": "going_under",
    "gameoverscore": "target",
}
_CARD = re.compile(r"[SHDC](?:10|[2-9TJQKA])|J[HO]|BJ", re.IGNORECASE)
_CALLS = "pass", "alone", "defend", "?", *TRUMP_NAMES  # Windows-1252 has no suit symbols, and saves each as `?`


def read(game: Game, log: Log) -> Record:
    game = Game(game.engine, _rules(log))
    record = replace(log.heading(game.name), deals=(_deal(game, log),), house_rules=game.rules, engine=game.engine)
    record = _with_last_trick(game, record)
    scores = log.scores()
    if scores is None:
        return replace(record, to_target=False)
    ours, theirs = (after - won for after, won in zip(scores, replay(record)[0].score, strict=True))
    if min(ours, theirs) < 0:
        raise InputError("GameScores are less than this hand scored: correct them, or remove that line")
    return replace(record, initial_score=(ours, theirs))


def _rules(log: Log) -> dict[str, object]:
    options = log.options()
    if any(key.lower() == "variation" and value == 1 for key, value in options.items()):
        raise not_played("Bid Euchre")
    if odd := [key for key in options if key.lower() not in _SWITCHES]:
        raise not_played(f"Euchre with {quote(odd[0])} set to {quote(options[odd[0]])}")
    rules = {"stick_the_dealer": False} | {_SWITCHES[key.lower()]: value for key, value in options.items()}
    return rules | {"going_under": "any_three"} if rules.get("going_under") is True else rules


def _deal(game: Game, log: Log) -> Deal:
    with blame("Deal"):
        first, hands = _hands(log.value("Deal", needed=True))
    with blame("Undealt"):
        up_card = _cards(log.value("Undealt", needed=True))[0]
    dealer = seat_named(log.value("Dealer")) if log.value("Dealer") else first
    added, removed = (_by_seat(log, name) for name in ("CardsAdded", "CardsRemoved"))
    went_under = next((seat for seat, size in (*removed, *added) if size == UNDER), None)
    with_kitty = Swap(added.pop((went_under, UNDER), ()), removed.pop((went_under, UNDER), ()))
    put_down = removed.pop((dealer, 1), ())
    if removed or added not in ({}, {(dealer, 1): (up_card,)}):
        raise InputError("CardsAdded and CardsRemoved are neither going under nor the dealer's pick-up: correct them")
    with blame("Auction"):
        auction, lone_defender = _auction(log, dealer, up_card)
    deal = Deal(dealer, hands, whole_calls(game, dealer, up_card, went_under, auction), put_down, up_card=up_card)
    loner, columns = loner_of(game, deal), log.entries("Play", _CARD.fullmatch)
    if loner is not None and (game.rules["defend_alone"] or lone_defender is not None):
        deal = replace(deal, calls=deal.calls + answers(loner, lone_defender, bool(set(columns) - {OUT})))
    out = {partner(seat) for seat in (loner, lone_defender) if seat is not None}
    with blame("Play"):
        tricks = _tricks(game, log, columns, auction, [(dealer + n) % SEATS for n in range(1, SEATS + 1)], out)
    return replace(deal, with_kitty=with_kitty, with_partner=_passed(log, loner), tricks=tricks)


def _cards(text: str) -> Cards:
    text = text.replace(" ", "")
    if not text or _CARD.sub("", text):
        raise InputError(f"{quote(text)} is not cards: write suit then rank, as in HT")
    return tuple(JOKER if card[0] in "JB" else parse_card(card[1:] + card[0]) for card in _CARD.findall(text.upper()))


def _hands(text: str) -> tuple[int, tuple[Cards, ...]]:
    """The first seat named, and each seat's hand: spades.hearts.diamonds.clubs, and any joker after those."""
    seat, _, rest = text.partition(":")
    first, hands = seat_named(seat), []
    for hand in rest.split():
        suits = hand.replace("10", "T").split(".")
        if hand != OUT and len(suits) not in (4, 5):
            raise InputError(f"{quote(hand)} is no hand: write its suits as in AT..A9.Q, or - if it is unknown")
        named = [suit + rank for suit, ranks in zip("SHDCJ", suits, strict=False) for rank in ranks if hand != OUT]
        if len(named) > HAND_SIZE:
            raise InputError(f"{quote(hand)} has {len(named)} cards: give the {HAND_SIZE} that were dealt")
        hands.append(_cards("".join(named)) if named else ())
    if len(hands) != SEATS:
        raise InputError(f"it has {len(hands)} hands: give {SEATS}, with - for an unknown one")
    return first, tuple(hands[(seat - first) % SEATS] for seat in range(SEATS))


def _by_seat(log: Log, name: str) -> dict[tuple[int | None, int], Cards]:
    """The cards of each such tag, by its seat and their number."""
    found: dict[tuple[int | None, int], Cards] = {}
    for tag in log.every(name):
        with blame(name):
            seat, _, text = tag.value.partition(":")
            cards = _cards(text)
            if found.setdefault((seat_named(seat), len(cards)), cards) != cards:
                raise InputError("it is there twice for one move: keep one")
    return found


def _passed(log: Log, loner: int | None) -> Swap:
    passed: dict[int, Cards] = {}
    for tag in log.every("CardsPassed"):
        with blame("CardsPassed"):
            *seats, card = tag.value.split(":")
            pair = list(map(seat_named, seats))
            if loner is None or sorted(pair) != sorted([loner, partner(loner)]) or pair[0] in passed:
                raise InputError("a loner and his partner pass one card each, as in S:N:DQ: correct it")
            passed[pair[0]] = _cards(card)
    return Swap() if loner is None else Swap(passed.get(partner(loner), ()), passed.get(loner, ()))


def _call(entry: str) -> list[str]:
    """The words of one entry, or none if it is no call."""
    words = call_words(re.sub("(?i)alone", " alone", entry[:100]))
    return words if set(words) <= set(_CALLS) else []


def _auction(log: Log, dealer: int, up_card: str) -> tuple[list[str], int | None]:
    """The calls up to the contract, and who defended alone."""
    entries = re.sub(r"(?i) alone", "alone", " ".join(log.entries("Auction", _call))).split()
    calls: list[str] = []
    first = seat_named(log.value("Auction")) if entries else dealer
    maker = first
    for place, entry in enumerate(entries):
        seat, words = (first + place) % SEATS, _call(entry)
        if entry == OUT:
            continue
        if not words:
            raise InputError(f"{quote(entry)} is no call: write Pass, a suit or NT, as in ♥ or NTalone")
        if set(calls) - {"pass"}:
            if words != ["pass"]:
                return calls, _lone_defender(entry, seat, maker)
            continue
        if up_card != JOKER and seat != (dealer + 1 + len(calls)) % SEATS:
            raise InputError(f"{quote(entry)} comes from {COMPASS[seat]}, out of turn: check Dealer and Auction")
        if words[0] == "?":
            if len(calls) >= SEATS or up_card == JOKER:
                raise InputError("the suit that was called has been saved as '?': save the log as UTF-8")
            words[0] = SUIT_NAMES[SUITS.index(up_card[1])]
        calls.append(" ".join(words))
        maker = seat
    return calls, None


def _lone_defender(entry: str, seat: int, maker: int) -> int:
    if "defend" not in _call(entry) or seat % 2 == maker % 2:
        raise InputError(f"{quote(entry)} comes after the auction is over: remove it")
    return seat


def _tricks(
    game: Game, log: Log, columns: Sequence[str], auction: Sequence[str], seats: Sequence[int], out: set[int]
) -> tuple[Cards, ...]:
    """A log's columns are fixed seats, so each trick is turned to begin with the last one's winner."""
    if not set(columns) - {OUT}:
        return ()
    trump = auction[-1].removesuffix(" alone") if auction else ""
    if trump not in TRUMP_NAMES:
        raise InputError("cards are played before trump is named: give the whole Auction")
    first, leader = seat_named(log.value("Play")), next(seat for seat in seats if seat not in out)
    tricks = []
    for number, line in enumerate(in_tricks(columns, SEATS), 1):
        with blame(f"trick {number}"):
            cards = {(first + place) % SEATS: _one_card(game, text) for place, text in enumerate(line) if text != OUT}
            order = [seat for places in range(SEATS) if (seat := (leader + places) % SEATS) not in out][: len(cards)]
            if set(order) != set(cards):
                raise InputError(f"its cards are not those of the players in turn from {COMPASS[leader]}: check it")
        if cards:
            tricks.append(tuple(cards[seat] for seat in order))
            leader = order[_winning_place(game, tricks[-1], TRUMP_NAMES.index(trump))]
    return tuple(tricks)


def _one_card(game: Game, text: str) -> str:
    card, *others = _cards(text)
    if others or card not in game.cards:
        raise InputError(f"{quote(text)} is not a card of this deck: correct it")
    return card


def _winning_place(game: Game, trick: Cards, trump: int) -> int:
    slots = [SLOT_OF[trump, game.cards.index(card)] for card in trick]
    trumps, *suits = RANKINGS[trump == NO_TRUMP]
    led = next((suit for suit in suits if slots[0] in suit), trumps)
    return slots.index(max(slots, key=lambda slot: (slot in trumps, slot in led, slot)))


def _with_last_trick(game: Game, record: Record) -> Record:
    """Logs may leave it out, as it is forced."""
    (played,), (deal,) = replay(record), record.deals
    row = played.positions[-1]
    order = [seat for n in range(SEATS) if not row["sitting_out"] >> (seat := (row["seat"] + n) % SEATS) & 1]
    last = tuple(card for seat in order for card in played.holding(game, -1, seat))
    if len(deal.plays) == len(order) * (TRICKS - 1) and len(last) == len(order):
        return replace(record, deals=(replace(deal, tricks=(*deal.tricks, last)),))
    return record
