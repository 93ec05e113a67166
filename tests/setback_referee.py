"""A plain, slow referee for Setback, written from the rules. It shares no code with the engine."""

from referee import SAME_COLOUR, SUITS, clockwise

RANKS = "23456789TJQKA"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
COUNTS = {"T": 10, "A": 4, "K": 3, "Q": 2, "J": 1}


def trumps_of(suit, rules):
    """From the lowest up."""
    trumps = [rank + suit for rank in RANKS]
    if rules["off_jack"]:
        trumps.insert(RANKS.index("J"), "J" + SAME_COLOUR[suit])
    return trumps


def auction(dealer, rules):
    most, bidder, bid = 5 if rules["off_jack"] else 4, None, 0
    for seat in clockwise(dealer + 1):
        calls = []
        if bid != "smudge":
            calls = [f"bid {amount}" for amount in range(max(2, bid + 1), most + 1)] + ["smudge"] * rules["smudge"]
            may_match = rules["dealer_matches"] == "any" or (rules["dealer_matches"] == "top_bid" and bid == most)
            if seat == dealer and bid and may_match:
                calls.append(f"bid {bid}")
        if not (seat == dealer and bidder is None and rules["all_pass"] == "dealer_bids"):
            calls.append("pass")
        call = yield seat, calls
        if call != "pass":
            bidder, bid = seat, call if call == "smudge" else int(call.split()[1])
    return bidder, bid


def play(hands, leader, trumps, rules):
    """Returns each team's tricks."""

    def suit_of(card):
        return "trump" if card in trumps else card[1]

    hands, won = [list(hand) for hand in hands], [[], []]
    for number in range(6):
        trick = {}
        for seat in clockwise(leader):
            allowed = hand = hands[seat]
            if not trick and number == 0 and rules["first_lead"] == "trump":
                allowed = [card for card in hand if card in trumps]
            elif trick and suit_of(trick[leader]) in map(suit_of, hand):
                suits = [suit_of(trick[leader])] + ["trump"] * rules["trump_anytime"]
                allowed = [card for card in hand if suit_of(card) in suits]
            trick[seat] = yield seat, allowed
            hand.remove(trick[seat])
        order = [rank + trick[leader][1] for rank in RANKS if trick[leader] not in trumps] + trumps
        heights = {card: height for height, card in enumerate(order)}
        leader = max(trick, key=lambda seat, trick=trick, heights=heights: heights.get(trick[seat], -1))
        won[leader % 2].append(list(trick.values()))
    return won


def referee(hands, dealer, rules):
    """Yields (seat, legal names) and is sent the choice. Returns (points by team, the team that made a bid or None)."""
    bidder, bid = yield from auction(dealer, rules)
    points = [0, 0]
    if bidder is None:
        points[dealer % 2] = -2 if rules["all_pass"] == "dealer_loses" else 0
        return points, None
    held = [name for name, suit in SUITS.items() if set(trumps_of(suit, rules)) & set(hands[bidder])]
    trumps = trumps_of(SUITS[(yield bidder, held)], rules)
    tricks = yield from play(hands, bidder, trumps, rules)

    taken = [[card for trick in own for card in trick] for own in tricks]
    dealt = [card for card in trumps if card in taken[0] + taken[1]]
    counts = [sum(COUNTS.get(card[0], 0) for card in own) for own in taken]
    for side in 0, 1:
        low_owners = hands[side] + hands[side + 2] if rules["low_goes_to"] == "holder" else taken[side]
        jacks = [card for card in taken[side] if card in trumps and card[0] == "J"]
        points[side] = (dealt[-1] in taken[side]) + (dealt[0] in low_owners) + len(jacks)
        points[side] += counts[side] > counts[1 - side]
    side, most = bidder % 2, 5 if rules["off_jack"] else 4
    if bid == "smudge":
        points[side] = most + 1 if points[side] == most and len(tricks[side]) == 6 else -most - 1
    elif points[side] < bid:
        points[side] = -bid
    return points, side if points[side] > 0 else None


def winner(score, made_by, target, going_out):
    """The team that has won the game at this score, or -1."""
    there = [side for side in (0, 1) if score[side] >= target]
    if going_out == "made_bid":
        return made_by if made_by in there else -1
    if len(there) < 2:
        return there[0] if there else -1
    if going_out == "bidder_first":
        return made_by
    return -1 if score[0] == score[1] else score.index(max(score))
