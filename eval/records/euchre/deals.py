"""From a recorded deal of Euchre to positions, and back."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

from offjack.envs.euchre.layout import CARDS, DECK, DISCARD, HAND_SIZE, SUIT_OF
from offjack.envs.game import Game
from offjack.envs.rows import DONE, PLAY, SEATS, Rows
from offjack.envs.transcript import transcript
from offjack.eval.records.guess import Guess, Holders, Known, Recorded, check_trick_sizes, in_tricks
from offjack.eval.records.record import UNKNOWN, Cards, Deal
from offjack.eval.records.rehearsal import Rehearsal
from offjack.runtime.errors import InputError

_DISCARD = "the discard"


def guesses(game: Game, like: Rows, deal: Deal, players: Sequence[str]) -> Iterator[Guess]:
    """A whole deal for each card that the discard may have been."""
    holders = Holders(game, players)
    if deal.up_card is None:
        raise InputError("the up-card is missing: give it")
    up = holders.in_deck(deal.up_card)
    for seat, hand in enumerate(deal.hands):
        holders.deal(hand, seat)
    rehearsal = Rehearsal(game, like, players, up)
    _rehearse_calls(rehearsal, deal, up, holders)
    end = _rehearse_play(rehearsal, deal, up, holders)

    moves, own = rehearsal.moves, [[card for card in holders.of(seat) if card != up] for seat in range(SEATS)]
    whole = {seat for seat in range(SEATS) if len(own[seat]) == HAND_SIZE}
    if moves and moves[-1].place == _DISCARD and not (deal.put_down or deal.tricks) and deal.dealer in whole:
        moves.pop()  # the deal stops with the dealer still to choose
    draw_turn = next((turn for turn, move in enumerate(moves, 1) if move.place == _DISCARD), 0)
    discards: list[str | None] = [None]
    if draw_turn:
        unplayed = [card for card in holders.of(deal.dealer) if card not in holders.gone]
        unseen = [] if deal.dealer in whole else [card for card in CARDS if card not in holders.seats]
        discards = list(deal.put_down or unseen + unplayed)
    in_doubt = len(discards) > 1
    as_dealt = Known(holders.seats, whole)
    after_draw = Known(holders.gone.keys() | holders.seats.keys() - set(discards), whole - {deal.dealer})
    for discard in discards:
        hands = [list(cards) for cards in own]
        if discard and discard not in holders.seats:
            hands[deal.dealer].append(discard)
        if deck := rehearsal.complete(hands):
            filled = [m._replace(name=str(discard), guessed=in_doubt) if m.place == _DISCARD else m for m in moves]
            yield Guess(deck, filled, as_dealt, after_draw if in_doubt else as_dealt, draw_turn, end)


def _rehearse_calls(rehearsal: Rehearsal, deal: Deal, up: str, holders: Holders) -> None:
    game, ordered = rehearsal.game, False
    for number, call in enumerate(deal.calls):
        rehearsal.call(call, f"call {number + 1}", deal.call_notes.get(number, ()))
        if rehearsal.row["phase"] == DISCARD:
            ordered = True
            rehearsal.moves.append(Recorded(deal.dealer, "", _DISCARD))
            game.step(rehearsal.rows, game.legal(rehearsal.rows).argmax(axis=1))
    if not ordered or holders.seats.setdefault(up, deal.dealer) != deal.dealer:
        holders.set_aside(up)
    if len(deal.put_down) > ordered:
        raise InputError("the dealer discards one card, and only when the up-card is ordered: remove the discard")
    for card in deal.put_down:
        holders.show(discard := Recorded(deal.dealer, card, _DISCARD))
        holders.check_count(discard, up)


def _rehearse_play(rehearsal: Rehearsal, deal: Deal, up: str, holders: Holders) -> Rows | None:
    """The moves that are kept stop at an unknown card, as every player saw it and we did not.

    If the rest of the play is there, its last position is returned.
    """
    rehearsal.check_auction_over(deal)
    check_trick_sizes(deal.tricks, trick_size(deal.calls), "check it, and who went alone")
    before_unknown = None
    plays = [(card, trick) for trick in deal.tricks for card in trick]
    for count, (card, trick) in enumerate(plays):
        if UNKNOWN in card:
            before_unknown = before_unknown or deepcopy((rehearsal.moves, rehearsal.ruled_out))
            rehearsal.play(_stand_in(rehearsal, card, trick), ())
        else:
            holders.show(move := rehearsal.play(card, deal.play_notes.get(count, ())))
            holders.check_count(move, up)
    if before_unknown is None:
        return None
    rehearsal.moves, rehearsal.ruled_out = before_unknown
    has_winners = all(any(UNKNOWN not in card for card in trick) for trick in deal.tricks)
    return rehearsal.rows if rehearsal.row["phase"] == DONE and has_winners else None


def _stand_in(rehearsal: Rehearsal, card: str, trick: Cards) -> str:
    """The weakest card that an unknown one may be. If it is led, it is of the suit of the next card known."""
    row = rehearsal.row
    suit_of = dict(zip(rehearsal.game.engine.action_names(row)[:DECK], SUIT_OF, strict=True))
    possible = [name for name in suit_of if card[0] in (UNKNOWN, name[0]) and card[1] in (UNKNOWN, name[1])]
    if row["seat"] == row["leader"]:
        followed = [suit_of[name] for name in trick if name in suit_of][:1]
        likely = [name for name in possible if suit_of[name] in followed]
    else:
        likely = [name for name in possible if suit_of[name] != SUIT_OF[row["table"][row["leader"]]]]
    return (likely if likely and card[1] == UNKNOWN else possible)[0]


def trick_size(calls: Sequence[str]) -> int:
    return max(SEATS - sum(call.endswith("alone") for call in calls), 1)


def from_typed(game: Game, deal: Deal, me: int) -> Deal:
    if deal.kept:
        raise InputError("euchre has no draw: leave kept out")
    if deal.put_down and me != deal.dealer:
        raise InputError("only the dealer knows the discard: leave it out")
    return replace(deal, tricks=in_tricks(deal.plays, trick_size(deal.calls)))


def completions(game: Game, deal: Deal) -> Iterator[Deal]:
    """If the discard is unknown, the deal with each card in its place. Most will not replay."""
    return (replace(deal, put_down=(card,)) for card in CARDS if not deal.put_down and card not in deal.plays)


def note_down(game: Game, rows: Rows, seats: Sequence[int]) -> Deal:
    row, dealer = rows[0], int(rows["dealer"][0])
    moves = transcript(game, game.view(rows, seat=dealer if dealer in seats else seats[0]))
    calls = tuple(str(move.name) for move in moves if move.phase not in (DISCARD, PLAY))
    dealt = [tuple(name for card, name in enumerate(CARDS) if cards >> card & 1) for cards in row["dealt"]]
    return Deal(
        dealer=dealer,
        hands=tuple(dealt[seat] if seat in seats else () for seat in range(SEATS)),
        up_card=CARDS[row["up_card"]],
        calls=calls,
        put_down=tuple(move.name for move in moves if move.phase == DISCARD and move.name),
        tricks=in_tricks([str(move.name) for move in moves if move.phase == PLAY], trick_size(calls)),
    )
