"""A Euchre bot that reads card names. In this folder: offjack compare euchre outside_bot:bot basic --play own"""

from offjack.agents import Turn
from offjack.eval import compare

RANKS = "9TJQKA"
LETTERS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}
OFF_JACKS = {"clubs": "JS", "diamonds": "JH", "hearts": "JD", "spades": "JC"}


def is_trump(card: str, trump: str) -> bool:
    return card[1] == LETTERS[trump] or card == OFF_JACKS[trump]


def strength(card: str, trump: str) -> tuple[bool, bool, int]:
    return is_trump(card, trump), is_trump(card, trump) and card[0] == "J", RANKS.index(card[0])


def bot(turn: Turn) -> str:
    """Name any suit of which it holds three, discard its weakest card, and play its strongest."""
    if turn.trump is None:
        counts = {suit: sum(is_trump(card, suit) for card in turn.hand) for suit in LETTERS if suit in turn.legal}
        longest = max(counts, key=counts.__getitem__)
        return longest if counts[longest] >= 3 or "pass" not in turn.legal else "pass"
    trump = turn.trump
    cards = sorted(turn.legal, key=lambda card: strength(card, trump))
    return cards[0] if len(turn.hand) == 6 else cards[-1]


if __name__ == "__main__":
    for rival in ("random", "basic"):
        result = compare("euchre", bot, rival, deals=200)
        print(f"bot against {rival}: {result.points_per_hand:+.2f} ± {result.ci95:.2f} points per hand")
