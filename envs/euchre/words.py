"""Euchre in its players' words."""

from collections.abc import Sequence

import numpy as np

from offjack.envs.cards import SUIT_NAMES, SUITS
from offjack.envs.euchre.layout import CARDS, DEFENCE, DISCARD, HAND_SIZE, PASS, TRICKS, TRUMPS
from offjack.envs.game import Game
from offjack.envs.rows import AUCTION, NO_SUIT, NOBODY, SEATS, Array, Row, Rows
from offjack.envs.words import (
    MADE,
    Ending,
    Seat,
    UpCard,
    Words,
    known_words,
    of_makers,
    ranked_cards,
    say_card,
    team_name,
)
from offjack.runtime.errors import InputError

_TYPED = ("pass", "order", "next", *SUIT_NAMES, "alone", "defend")


class EuchreWords(Words):
    endings = (
        Ending("euchred", "your side is euchred", "they are euchred"),
        MADE,
        Ending("march", "your side takes all five tricks", "they take all five tricks", "they march"),
    )
    has_up_card = True

    def say(self, row: Row, move: str) -> str:
        if row["phase"] == DEFENCE and move == "pass":
            return "defend with partner"
        if row["phase"] != AUCTION:
            return super().say(row, move)
        dealers_first_call = row["passes"] == SEATS - 1
        if move == "pass":
            return "turn it down" if dealers_first_call else move
        if _turned_down(row):
            return f"call {move}"
        return ("pick it up" if dealers_first_call else "order it up") + " alone" * move.endswith("alone")

    def read_calls(self, game: Game, text: str, up_card: str | None) -> list[str]:
        """`alone` may come before or after its suit. In round one it needs none."""
        up_suit = SUITS.find(str(up_card)[-1])
        implied = {"order": SUIT_NAMES[up_suit], "next": SUIT_NAMES[up_suit ^ 1]}
        calls: list[str] = []
        for word in known_words(text, _TYPED):
            call, previous = implied.get(word, word), calls[-1] if calls else "pass"
            if previous == "alone" and call in SUIT_NAMES:
                calls[-1] = f"{call} alone"
            elif call == "alone" and previous != "pass":
                calls[-1] += " alone"
            elif previous not in SUIT_NAMES or previous != call:  # `order up hearts` says the suit twice
                calls.append(call)
        if "alone" in calls[SEATS:]:
            raise InputError("in round two, alone needs its suit: write it as in 'hearts alone'")
        return [f"{implied['order']} alone" if call == "alone" else call for call in calls]

    def result(self, game: Game, row: Row, players: Sequence[str]) -> str:
        if row["maker"] == NOBODY:
            return super().result(game, row, players)
        maker, alone = int(row["maker"]), " alone" * int(row["alone"])
        makers, defenders = team_name(players, maker), team_name(players, maker + 1)
        scored, conceded, tricks = row["points"][maker & 1], row["points"][~maker & 1], int(row["taken"][maker & 1])
        call = f"{players[maker]} called {SUIT_NAMES[row['trump']]}{alone}."
        took = f"{makers} took {tricks} trick{'s' * (tricks != 1)}"
        if conceded:
            lone_defender = " One of them defended alone." * (int(row["sitting_out"]).bit_count() > 1)
            return f"{call} Euchred: {took}, so {defenders} score {conceded}.{lone_defender}"
        if tricks < TRICKS:
            return f"{call} Made: {took}, and score {scored}."
        return f"{call} A march{alone}: {makers} took all {TRICKS} tricks, and score {scored}."

    def ending(self, rows: Rows) -> Array:
        march = of_makers(rows, rows["taken"]) == TRICKS
        return np.where(march, 2, super().ending(rows))

    def taken(self, rows: Rows) -> Array:
        return rows["taken"]

    def trumps(self, game: Game, row: Row) -> list[str]:
        return [] if row["trump"] == NO_SUIT else ranked_cards(game, row)[: TRUMPS.bit_count()]

    def key_cards(self, game: Game, view: Row) -> dict[str, str]:
        """The trumps, as they would be if the up-card were ordered. In round two any jack may yet be a bower."""
        cards = ranked_cards(game, view)
        if view["phase"] == AUCTION and _turned_down(view):
            return {card: say_card(card) for card in cards if card[0] == "J"}
        right, left, *others = cards[: TRUMPS.bit_count()]
        return {right: "the right bower", left: "the left bower"} | {card: say_card(card) for card in others}

    def prompt(self, game: Game, view: Row) -> str:
        if view["phase"] == DISCARD:
            return "Discard one card." + " Your partner then plays alone." * _sits_out(view, view["seat"])
        if view["phase"] == DEFENCE:
            return "Will you defend alone?"
        if view["phase"] == AUCTION and not game.legal(np.array([view]))[0, PASS]:
            return "Your bid. You dealt and all have passed, so you must call."
        return super().prompt(game, view)

    def seat(self, game: Game, row: Row, seat: int, played: int) -> Seat:
        holds_up_card = row["phase"] == DISCARD and seat == row["dealer"]
        out = _sits_out(row, seat)
        return Seat(HAND_SIZE + int(holds_up_card) - played, "sits out" * out, out)

    def up_card(self, row: Row) -> UpCard:
        if _turned_down(row):
            return UpCard(CARDS[row["up_card"]], "turned down", showing=False)
        return UpCard(CARDS[row["up_card"]], showing=bool(row["phase"] == AUCTION))


def _turned_down(row: Row) -> bool:
    return bool(row["passes"] >= SEATS)


def _sits_out(row: Row, seat: int) -> bool:
    return bool(row["sitting_out"] >> seat & 1)


WORDS = EuchreWords("Euchre")
