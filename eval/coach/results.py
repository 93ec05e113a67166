"""How a hand ended, and why it scores as it does, in a player's words."""

from collections.abc import Sequence

from offjack.envs.cards import SUIT_NAMES
from offjack.envs.euchre.layout import TRICKS
from offjack.envs.game import Game
from offjack.envs.pitch import layout as pitch
from offjack.envs.rows import DONE, NOBODY, SEATS, WINS, Row, Rows, partner
from offjack.eval.coach.words import listed

_POINTS = {
    pitch.ACE: "the ace",
    pitch.JACK: "the jack",
    pitch.OFF_JACK: "the off-jack",
    pitch.BIG_JOKER: "the big joker",
    pitch.LITTLE_JOKER: "the little joker",
    pitch.TEN: "the 10",
    pitch.THREE: "the 3",
    pitch.TWO: "the 2",
}


def team_name(players: Sequence[str], team: int) -> str:
    return f"{players[team & 1]} & {players[partner(team & 1)]}"


def tell_result(game: Game, rows: Rows, players: Sequence[str]) -> str:
    """Of one position, and from nothing but what everyone at the table saw. Empty until the hand is over."""
    row = rows[0]
    if row["phase"] != DONE:
        return ""
    if row["maker"] == NOBODY:
        return "Everyone passed, so the hand is thrown in."
    if game.name == "euchre":
        return _euchre(row, players)
    return " ".join(filter(None, (_pitch(game, row, players), _pitch_game(game, rows, players))))


def _euchre(row: Row, players: Sequence[str]) -> str:
    maker, alone = int(row["maker"]), bool(row["alone"])
    makers, others = team_name(players, maker), team_name(players, maker + 1)
    scored, conceded, tricks = row["points"][maker & 1], row["points"][~maker & 1], int(row["taken"][maker & 1])
    counted = row["taken"].sum() == TRICKS  # a record with unknown cards may give the result alone
    took = f"{tricks} trick{'s' * (tricks != 1)}" if counted else "3 or 4 tricks" if scored else "under 3 tricks"
    call = f"{players[maker]} called {SUIT_NAMES[row['trump']]}{' alone' * alone}."
    if conceded:
        why = ", as one of them defended alone" if conceded == 4 else ""
        return f"{call} Euchred: {makers} took {took} and needed 3, so {others} score {conceded}{why}."
    if scored == 1:
        return f"{call} Made: {makers} took {took}, and score 1. Only all 5 would score more."
    return f"{call} A march{' alone' * alone}: {makers} took all 5 tricks, and score {scored}."


def _pitch(game: Game, row: Row, players: Sequence[str]) -> str:
    maker, bid, won = int(row["maker"]), int(row["bid"]) - pitch.BID, _points_won(game, row)
    took = [
        f"{team_name(players, side)} took {row['taken'][side]}" + f" ({listed(won[side])})" * bool(won[side])
        for side in (maker & 1, ~maker & 1)
    ]
    scored = row["points"][maker & 1]
    verdict = (
        f"Made: {took[0]}, and score {scored}." if scored > 0 else f"Set: {took[0]}, short of {bid}, and lose {bid}."
    )
    others = f"{took[1]}, and score {row['points'][~maker & 1] or 'nothing'}."
    return f"{players[maker]} bid {bid} in {SUIT_NAMES[row['trump']]}. {verdict} {others}"


def _points_won(game: Game, row: Row) -> list[list[str]]:
    def side_of(slot: int) -> int:
        return next(seat & 1 for seat in range(SEATS) if row["shown"][seat] >> slot & 1)

    won: list[list[str]] = [[], []]
    for slot, words in _POINTS.items():
        for trick in (int(trick) for trick in row["tricks"] if trick >> slot & 1):
            kept = slot == pitch.TWO and game.rules["two_goes_to"] == "holder"
            won[side_of(slot if kept else trick.bit_length() - 1)].append(words)
    return won


def _pitch_game(game: Game, rows: Rows, players: Sequence[str]) -> str:
    """Where the score alone does not tell who has won."""
    row, winner = rows[0], int(game.winners(rows)[0])
    reached = [side for side in (0, 1) if row["target"] and row["score"][side] + row["points"][side] >= row["target"]]
    if winner != NOBODY and row["claim"][winner] == WINS:
        return f"A bid of 10 {'wins' if winner == row['maker'] & 1 else 'that is set loses'} the game at any score."
    if len(reached) == 2 and winner != NOBODY:
        return f"Both teams have reached {row['target']}, and {team_name(players, winner)} go out first."
    if reached and winner == NOBODY:
        return f"{team_name(players, reached[0])} have reached {row['target']}, but must make a bid to go out."
    return ""
