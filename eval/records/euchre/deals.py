"""From a recorded deal of Euchre to positions, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from offjack.envs.euchre.layout import CARDS, DECK, DISCARD, HAND_SIZE, SUIT_OF
from offjack.envs.game import Game
from offjack.envs.rows import AUCTION, DONE, PLAY, SEATS, Row, Rows
from offjack.envs.transcript import transcript
from offjack.eval.records.guess import Guess, Known, Ledger, Points, Recorded, check_trick_sizes, lay_out, take
from offjack.eval.records.record import UNKNOWN, Cards, Deal
from offjack.runtime.errors import InputError

_DISCARD = "the discard"


def guesses(game: Game, like: Rows, deal: Deal, players: Sequence[str]) -> Iterator[Guess]:
    """A whole deal for each card that the discard may have been."""
    ledger = Ledger(game, players)
    if deal.up_card is None:
        raise InputError("the up-card is missing: give it")
    up = ledger.in_deck(deal.up_card)
    for seat, hand in enumerate(deal.hands):
        ledger.deal(hand, seat)
    row, moves, points = _rehearse(game, like, deal, up, ledger)
    own = [[card for card in ledger.of(seat) if card != up] for seat in range(SEATS)]
    whole = {seat for seat in range(SEATS) if len(own[seat]) == HAND_SIZE}
    if moves and moves[-1].place == _DISCARD and not (deal.put_down or deal.tricks) and deal.dealer in whole:
        moves.pop()  # the deal stops with the dealer still to choose
    discards: list[str | None] = [None]
    if any(move.place == _DISCARD for move in moves):
        unplayed = [card for card in ledger.of(deal.dealer) if card not in ledger.gone]
        unseen = [] if deal.dealer in whole else [card for card in CARDS if card not in ledger.holders]
        discards = list(deal.put_down or unseen + unplayed)
    in_doubt = len(discards) > 1
    as_dealt = Known(ledger.holders, whole)
    after_draw = Known(ledger.gone.keys() | ledger.holders.keys() - set(discards), whole - {deal.dealer})
    names = game.engine.action_names(row)
    for discard in discards:
        hands = [list(cards) for cards in own]
        if discard and discard not in ledger.holders:
            hands[deal.dealer].append(discard)
        if deck := _fill(hands, up, row, names):
            filled = [m._replace(name=str(discard), guessed=in_doubt) if m.place == _DISCARD else m for m in moves]
            yield Guess(deck, filled, as_dealt, after_draw if in_doubt else as_dealt, points)


def _rehearse(game: Game, like: Rows, deal: Deal, up: str, ledger: Ledger) -> tuple[Row, list[Recorded], Points | None]:
    """Learn whose each move was, by handing every player the card that he is about to play.

    The moves stop at an unknown card, as every player saw it and we did not. If the rest of the play is there, its
    points come back too, with each unknown card taken to win nothing.
    """
    others = [card for card in CARDS if card != up]
    rows = lay_out(game, like, [*others[: SEATS * HAND_SIZE], up, *others[SEATS * HAND_SIZE :]])
    row, moves, ordered = rows[0], [], False
    for place, call in enumerate(deal.calls):
        moves.append(Recorded(int(row["seat"]), call, f"call {place + 1}", notes=deal.call_notes.get(place, ())))
        take(game, rows, moves[-1], ledger.players)
        if row["phase"] == DISCARD:
            ordered = True
            moves.append(Recorded(deal.dealer, "", _DISCARD))
            game.step(rows, game.legal(rows).argmax(axis=1))
    if up in ledger.holders and not (ordered and ledger.holders[up] == deal.dealer):
        raise InputError(f"{up} is there twice, as the up-card and in a hand: mend one")
    if len(deal.put_down) > ordered:
        raise InputError("the dealer discards one card, and only when the up-card is ordered: remove the discard")
    if ordered:
        ledger.holders[up] = deal.dealer
    else:
        ledger.gone[up] = "the kitty, as the up-card"
    for card in deal.put_down:
        _show(ledger, Recorded(deal.dealer, card, _DISCARD), up)
    if deal.tricks and row["phase"] not in (PLAY, DONE):
        raise InputError("trick 1: cards are played before the auction is over: give all the calls")
    check_trick_sizes(deal.tricks, SEATS - int(row["sitting_out"]).bit_count(), "check it, and who went alone")
    plays = [(card, f"trick {number}") for number, trick in enumerate(deal.tricks, 1) for card in trick]
    known: tuple[Row, int] | None = None  # the position, and the number of moves, before the first unknown card
    for count, (card, where) in enumerate(plays):
        if card[0] == UNKNOWN:
            known = known or (row.copy(), len(moves))
        name = _stand_in(game, row, card, deal.tricks[row["trick"] % len(deal.tricks)]) if card[0] == UNKNOWN else card
        moves.append(Recorded(int(row["seat"]), name, where, notes=deal.play_notes.get(count, ())))
        if row["phase"] != DONE:
            if name == card:
                _show(ledger, moves[-1], up)
            row["hands"][row["seat"]] = 1 << game.engine.action_names(row).index(name)
        take(game, rows, moves[-1], ledger.players)
    if known is None:
        return row, moves, None
    settled = row["phase"] == DONE and all(any(card[0] != UNKNOWN for card in trick) for trick in deal.tricks)
    return known[0], moves[: known[1]], row["points"].tolist() if settled else None


def _stand_in(game: Game, row: Row, card: str, trick: Cards) -> str:
    """The weakest card that an unknown one may be. If it is led, it is of the suit of the next card known."""
    names = game.engine.action_names(row)[:DECK]
    if card[1] != UNKNOWN:
        return next(name for name in names if name[1] == card[1])
    suits = [SUIT_OF[names.index(name)] for name in trick if name in names]
    if row["seat"] == row["leader"]:
        return next(name for slot, name in enumerate(names) if not suits or SUIT_OF[slot] == suits[0])
    return next(name for slot, name in enumerate(names) if SUIT_OF[slot] != SUIT_OF[row["table"][row["leader"]]])


def _show(ledger: Ledger, move: Recorded, up: str) -> None:
    ledger.show(move.name, move.seat, move.place)
    if len(set(ledger.of(move.seat)) - {up}) > HAND_SIZE:
        who = ledger.players[move.seat]
        raise InputError(f"{move.place}: {move.name} would be a sixth card dealt to {who}: check that hand")


def _fill(hands: list[list[str]], up: str, row: Row, names: list[str]) -> list[str] | None:
    """A deck with these cards in the hands, and no other card in a suit that its holder failed to follow."""
    from scipy.sparse import csgraph, csr_array  # slow to import, and most commands read no record

    spare = [card for card in CARDS if card != up and not any(card in hand for hand in hands)]
    gaps = [seat for seat, hand in enumerate(hands) for _ in range(HAND_SIZE - len(hand))]
    suits = SUIT_OF[[names.index(card, 0, DECK) for card in spare]]
    revokes = row["voids"][np.array(gaps, np.int64), None] >> suits & 1
    cards = csgraph.maximum_bipartite_matching(csr_array(revokes == 0), perm_type="column")
    if (cards < 0).any():
        return None
    for seat, card in zip(gaps, cards, strict=True):
        hands[seat].append(spare[card])
    return [*(card for hand in hands for card in hand), up, *(c for i, c in enumerate(spare) if i not in cards)]


def check_typed(game: Game, deal: Deal, me: int) -> None:
    """Refuse what the player in seat `me` cannot have seen."""
    if deal.kept:
        raise InputError("euchre has no draw: leave kept out")
    if deal.put_down and me != deal.dealer:
        raise InputError("only the dealer knows the discard: leave it out")


def completions(deal: Deal) -> Iterator[Deal]:
    """If the discard is unknown, the deal with each card in its place. Most will not replay."""
    played = {card for trick in deal.tricks for card in trick}
    return (replace(deal, put_down=(card,)) for card in CARDS if not deal.put_down and card not in played)


def note_down(game: Game, rows: Rows, seats: Sequence[int]) -> Deal:
    """One finished hand, as far as these seats have seen it."""
    row, dealer = rows[0], int(rows["dealer"][0])
    moves = transcript(game, game.view(rows, seat=dealer if dealer in seats else seats[0]))
    plays = [str(move.name) for move in moves if move.phase == PLAY]
    size = SEATS - int(row["sitting_out"]).bit_count()
    dealt = [tuple(name for card, name in enumerate(CARDS) if cards >> card & 1) for cards in row["dealt"]]
    return Deal(
        dealer=dealer,
        hands=tuple(dealt[seat] if seat in seats else () for seat in range(SEATS)),
        up_card=CARDS[row["up_card"]],
        calls=tuple(str(move.name) for move in moves if move.phase == AUCTION or DISCARD < move.phase < PLAY),
        put_down=tuple(move.name for move in moves if move.phase == DISCARD and move.name),
        tricks=tuple(tuple(plays[start : start + size]) for start in range(0, len(plays), size)),
    )
