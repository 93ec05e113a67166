"""The bots and the house rules, in a card player's words."""

from collections.abc import Collection

from offjack.envs.game import Game
from offjack.envs.pitch.layout import BID, HIGHEST_BID
from offjack.envs.rows import Row
from offjack.runtime.options import Value

STRENGTHS = {"basic": "Beginner", "expert": "Club player", "best": "Champion"}
_BOTS = {
    "best": "Thinks every choice through, and reads the bids and the cards played.",
    "net": "Plays by instinct, nearly as well as the champion.",
    "expert": "Weighs each choice, but reads nothing into the bidding, and ignores the score.",
    "basic": "Bids by the book, and plays by simple habits.",
    "learned": "Bids very well, and plays by simple habits.",
    "card": "Bids by offjack's rules of thumb, and plays by simple habits.",
    "careful": "Bids by the book, and counts the cards.",
    "never": "Bids only when stuck.",
    "random": "Bids and plays at random.",
}
RULES: dict[str, tuple[str, dict[Value, str]]] = {
    "stick_the_dealer": ("If all pass", {True: "the dealer is stuck", False: "the hand is thrown in"}),
    "loner_lead": (
        "Against a loner, the lead is",
        {"left_of_dealer": "left of the dealer", "left_of_loner": "left of the loner"},
    ),
    "canadian_loner": ("The dealer's partner orders up", {False: "like anyone", True: "only alone"}),
    "defend_alone": ("Defending alone is", {False: "not allowed", True: "allowed, for 4 points"}),
    "stock": (
        "After the others draw, the bidder",
        {
            "bidder_fills": "draws up to six trumps",
            "bidder_takes_all": "takes the whole stock",
            "rest_to_partner": "draws, and partner gets the rest",
            "one_draw": "draws once, like them",
        },
    ),
    "deal_size": ("Each player is dealt", {9: "9 cards", 10: "10 cards"}),
    "min_bid": ("The lowest bid is", {4: "4", 5: "5"}),
    "two_goes_to": ("The 2 scores for", {"holder": "whoever plays it", "taker": "whoever wins it"}),
    "bidder_goes_out": ("To win, a team must", {False: "reach the target", True: "reach it by making a bid"}),
}


def bot_name(bot: str) -> str:
    return STRENGTHS.get(bot, bot)


def about_bot(bot: str) -> str:
    return _BOTS.get(bot, "Bids by a published rule of thumb, and plays by simple habits.")


def rule_words(name: str, value: Value) -> tuple[str, str]:
    """The rule's question, and this answer to it."""
    question, answers = RULES.get(name, (name.replace("_", " ").capitalize(), {}))
    return question, answers.get(value, str(value))


def rules_in_force(game: Game) -> list[str]:
    lines = ["{} {}.".format(*rule_words(name, value)) for name, value in game.rules.items() if name != "target"]
    return lines + ["A bid of 10 wins the game if it is made, and loses it if not."] * (game.name == "pitch")


def warnings_for(game: Game, view: Row, legal: Collection[str]) -> str:
    """What a player must know in time, where the score alone does not tell who wins."""
    if game.name != "pitch" or not view["target"]:
        return ""
    if view["bid"] == BID + HIGHEST_BID:
        return "A bid of 10 decides the whole game."
    if "bid 10" not in legal:
        return ""
    near = game.rules["bidder_goes_out"] and view["score"].max() + HIGHEST_BID >= view["target"]
    return "A bid of 10 wins or loses the whole game." + " Only a team that makes its bid can go out." * bool(near)
