"""A plain, slow referee for Pitch, written from the rules. It shares no code with the engine."""

SUITS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}
DECK = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"] + ["BJ", "LJ"]


def referee(
    hands,
    pile,
    dealer,
    stock="bidder_fills",
    deal_size=9,
    min_bid=4,
    stick_the_dealer=True,
    two_goes_to="holder",
    bidder_goes_out=False,
    dealer_matches="never",
):
    """Yields (seat, legal names) and is sent the choice. Returns (points by team, bidder, bid)."""
    assert all(len(hand) == deal_size for hand in hands)
    bidder, bid = None, 0
    for seat in clockwise(dealer + 1):
        calls = [f"bid {amount}" for amount in range(max(min_bid, bid + 1), 11)]
        if seat == dealer and bid and (dealer_matches == "any" or (dealer_matches == "top_bid" and bid == 10)):
            calls.append(f"bid {bid}")
        if not (seat == dealer and bidder is None and stick_the_dealer):
            calls.append("pass")
        call = yield seat, calls
        if call != "pass":
            bidder, bid = seat, int(call.split()[1])
    if bidder is None:
        return [0, 0], None, 0

    suit = SUITS[(yield bidder, list(SUITS))]
    off_jack = "J" + SAME_COLOUR[suit]
    order = [rank + suit for rank in "AKQJ"] + [off_jack, "BJ", "LJ"] + [rank + suit for rank in "T98765432"]
    worth = dict.fromkeys(["A" + suit, "J" + suit, off_jack, "BJ", "LJ", "T" + suit, "2" + suit], 1) | {"3" + suit: 3}
    hands, pile = [[card for card in hand if card in order] for hand in hands], list(pile)

    def draw(seat, cards):
        for _ in range(min(cards, len(pile))):
            card = pile.pop(0)
            if card in order:
                hands[seat].append(card)

    for seat in clockwise(bidder)[1:]:
        draw(seat, 6 - len(hands[seat]))
    if stock == "one_draw":
        draw(bidder, 6 - len(hands[bidder]))
    elif stock == "bidder_takes_all":
        draw(bidder, len(pile))
    else:
        while pile and len(hands[bidder]) < 6:
            draw(bidder, 1)
    if stock == "rest_to_partner":
        draw((bidder + 2) % 4, len(pile))

    for seat in clockwise(bidder):
        while len(hands[seat]) > 6:
            hands[seat].remove((yield seat, [card for card in hands[seat] if card not in worth] or hands[seat]))

    taken, leader = [0, 0], bidder
    while any(hands):
        trick = {}
        leader = next(seat for seat in clockwise(leader) if hands[seat])
        for seat in clockwise(leader):
            if hands[seat]:
                trick[seat] = yield seat, hands[seat]
                hands[seat].remove(trick[seat])
        leader = min(trick, key=lambda seat: order.index(trick[seat]))
        for seat, card in trick.items():
            scorer = seat if card == "2" + suit and two_goes_to == "holder" else leader
            taken[scorer % 2] += worth.get(card, 0)
    if taken[bidder % 2] < bid:
        taken[bidder % 2] = -bid
    return taken, bidder, bid


def winner(score, points, bidder, bid, target, bidder_goes_out):
    """The team that wins the game with this hand, or -1."""
    if bidder is None:
        return -1
    bidders, defenders = bidder % 2, 1 - bidder % 2
    made = points[bidders] > 0
    if bid == 10:
        return bidders if made else defenders
    if made and score[bidders] + points[bidders] >= target:
        return bidders
    return defenders if score[defenders] + points[defenders] >= target and not bidder_goes_out else -1


def clockwise(first):
    return [(first + places) % 4 for places in range(4)]
