"""A plain, slow referee for Euchre, written from the rules. It shares no code with the engine."""

SUITS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}
DECK = [rank + suit for suit in "CDHS" for rank in "9TJQKA"]


def referee(hands, stock, dealer, rules):
    """Yields (seat, legal names) and is sent the choice. Returns the points by team."""
    hands, (up, *kitty) = [list(hand) for hand in hands], stock
    if up == "BJ":
        calls = list(SUITS) + [f"{suit} alone" for suit in SUITS if rules["turned_benny"] == "looks"]
        maker, call, takes_up = dealer, (yield dealer, calls), True
    else:
        yield from going_under(hands, kitty, dealer, rules["going_under"])
        maker, call, takes_up = yield from auction(up, dealer, rules)
    if maker is None:
        return [0, 0]
    alone, trump = call.endswith(" alone"), SUITS.get(call.removesuffix(" alone"))
    if takes_up:
        hands[dealer].append(up)
        hands[dealer].remove((yield dealer, hands[dealer]))
    out = {(maker + 2) % 4} if alone else set()
    if alone and rules["partners_best"]:
        card = yield (maker + 2) % 4, hands[(maker + 2) % 4]
        hands[maker].append(card)
        hands[maker].remove((yield maker, hands[maker]))
    for seat in ((maker + 1) % 4, (maker + 3) % 4) if alone and rules["defend_alone"] else ():
        if (yield seat, ["pass", "defend alone"]) == "defend alone":
            out.add((seat + 2) % 4)
            break

    before = maker if alone and rules["loner_lead"] == "left_of_loner" else dealer
    leader, tricks = next(seat for seat in clockwise(before + 1) if seat not in out), 0
    for _ in range(5):
        leader = yield from trick(hands, [seat for seat in clockwise(leader) if seat not in out], trump)
        tricks += leader % 2 == maker % 2
    points = [0, 0]
    if tricks == 5:
        points[maker % 2] = 4 if alone else 2
    elif tricks >= 3 and not (alone and rules["alone_takes_five"]):
        points[maker % 2] = 1
    else:
        points[1 - maker % 2] = 4 if len(out) == 2 else 2
    return points


def going_under(hands, kitty, dealer, rule):
    groups = {"never": [], "three_alike": ["9", "T"], "any_three": ["9T"]}[rule]
    for seat in clockwise(dealer + 1) if groups else ():
        poor = max(([card for card in hands[seat] if card[0] in ranks] for ranks in groups), key=len)
        if (yield seat, ["pass", "go under"] if len(poor) >= 3 else ["pass"]) == "go under":
            for _ in range(3):
                card = yield seat, poor
                poor.remove(card)
                hands[seat].remove(card)
            hands[seat] += kitty[:3]
            return


def auction(up, dealer, rules):
    for first_round in True, False:
        names = [name for name, suit in SUITS.items() if (suit == up[1]) == first_round]
        names += ["no trump"] * (rules["no_trump"] and not first_round)
        for seat in clockwise(dealer + 1):
            calls = [f"{name} alone" for name in names]
            if not (first_round and rules["canadian_loner"] and seat == (dealer + 2) % 4):
                calls += names
            if first_round or seat != dealer or not rules["stick_the_dealer"]:
                calls.append("pass")
            if (call := (yield seat, calls)) != "pass":
                return seat, call, first_round
    return None, None, False


def trick(hands, seats, trump):
    trumps = ["BJ"] + (["J" + trump, "J" + SAME_COLOUR[trump], *(r + trump for r in "AKQT9")] if trump else [])

    def suit_of(card):
        return "trumps" if card in trumps else card[1]

    cards = {}
    for seat in seats:
        following = [card for card in hands[seat] if cards and suit_of(card) == suit_of(cards[seats[0]])]
        cards[seat] = yield seat, following or hands[seat]
        hands[seat].remove(cards[seat])
    order = trumps + [rank + cards[seats[0]][1] for rank in "AKQJT9"]
    return min((seat for seat in seats if cards[seat] in order), key=lambda seat: order.index(cards[seat]))


def clockwise(first):
    return [(first + places) % 4 for places in range(4)]
