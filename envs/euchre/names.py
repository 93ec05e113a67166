"""Euchre positions in words."""

from typing import Any

from offjack.envs.cards import SUIT_NAMES
from offjack.envs.euchre.layout import CARD_IN, CARDS, DECK, RANKS
from offjack.envs.rows import NOBODY, PLAY, SEATS, Row


def action_names(row: Row) -> list[str]:
    suits = [SUIT_NAMES[row["up_card"] // len(RANKS) ^ suit] for suit in range(4)]
    cards = [CARDS[card] for card in CARD_IN[row["anchor"]]]
    return [*cards, "pass", *suits, *(f"{suit} alone" for suit in suits), "defend alone"]


def hand_names(row: Row, seat: int) -> list[str]:
    hand = int(row["hands"][seat])
    return [CARDS[CARD_IN[row["anchor"], slot]] for slot in reversed(range(DECK)) if hand >> slot & 1]


def describe(row: Row) -> dict[str, str]:
    facts = {"up-card": CARDS[row["up_card"]]}
    if row["sitting_out"]:
        facts["sitting out"] = " ".join(f"player_{seat}" for seat in range(SEATS) if row["sitting_out"] >> seat & 1)
    if row["phase"] >= PLAY:
        facts["tricks"] = "{}-{}".format(*row["taken"])
    return facts


def details(view: Row) -> dict[str, Any]:
    me, up_card, turned_down = view["viewer"], CARDS[view["up_card"]], bool(view["passes"] >= SEATS)
    return {
        "dealt": [name for card, name in enumerate(CARDS) if view["dealt"][me] >> card & 1],
        "drawn": [up_card] if me == view["dealer"] and view["maker"] != NOBODY and not turned_down else [],
        "up_card": up_card,
        "turned_down": turned_down,
        "alone": bool(view["alone"]),
        "sitting_out": [seat for seat in range(SEATS) if view["sitting_out"] >> seat & 1],
        "tricks_taken": view["taken"].tolist(),
    }
