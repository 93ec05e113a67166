"""One choice, as someone who knows the rules would work it out card by card. It shares no code with the reasons."""

import re
from functools import cache

SUITS = {"clubs": "C", "spades": "S", "diamonds": "D", "hearts": "H"}
SAME_COLOUR = dict(zip("CSDH", "SCHD", strict=True))
RANKS = {"ace": "A", "king": "K", "queen": "Q", "jack": "J", "10": "T"}
ORDER = "AKQJT98765432"
PITCH_POINTS = {"ace": 1, "jack": 1, "off-jack": 1, "big joker": 1, "little joker": 1, "10": 1, "3": 3, "2": 1}
FOR_GAME = {"T": 10, "A": 4, "K": 3, "Q": 2, "J": 1}
PLAY = 3


@cache
def trumps_of(game, trump):
    """The highest first."""
    if trump in ("N", None):
        return ["BJ"] if trump and "BJ" in game.cards else []
    own, off_jack = [rank + trump for rank in ORDER], "J" + SAME_COLOUR[trump]
    if game.name == "euchre":
        own = ["BJ", own[3], off_jack, *own[:3], *own[4:]]
    elif game.name == "pitch":
        own[4:4] = off_jack, "BJ", "LJ"
    elif game.rules.get("off_jack"):
        own.insert(4, off_jack)
    return [card for card in own if card in game.cards]


class Onlooker:
    """`log` has each move so far as (seat, name, phase), and `tricks` each trick as (seat, card), this one last."""

    def __init__(self, dilemma, log, tricks):
        self.game, self.view, self.tricks, self.trick = dilemma.game, dilemma.view, tricks, tricks[-1]
        self.better, self.worse, self.ends = dilemma.better, dilemma.worse, dilemma.ends
        self.deals, self.shares, self.gains = dilemma.deals, dilemma.shares.tolist(), dilemma.gains.tolist()
        self.me, self.maker, self.dealer = (int(self.view[field]) for field in ("seat", "maker", "dealer"))
        self.partner, self.opponents = (self.me + 2) % 4, [(self.me + 1) % 4, (self.me + 3) % 4]
        self.hand, self.trump = self.cards_of(self.view, self.me), self.letter(self.view["trump"])
        self.seen = {*self.hand, *(name for seat, name, phase in log if seat == self.me or phase == PLAY)}
        self.idle, self.up_card = 0, None
        if self.game.name == "pitch":
            self.seen |= {name for _, name, _ in log}
            self.idle = self.view["shown_out"]
        else:
            self.idle = self.view["sitting_out"]
        if self.game.name == "euchre":
            self.up_card, self.round_one = self.game.cards[self.view["up_card"]], self.view["passes"] < 4
            passed_on = self.game.rules["partners_best"] and self.dealer == (self.maker + 2) % 4
            if not self.round_one or (self.idle >> self.dealer & 1 and not passed_on):
                self.seen.add(self.up_card)
        self.opponents = [seat for seat in self.opponents if not self.idle >> seat & 1]
        later = [(self.me + places) % 4 for places in range(1, 4)]
        first = self.trick[0][0] if self.trick else self.me
        self.behind = [seat for seat in later[: (first - self.me - 1) % 4] if not self.idle >> seat & 1]
        self._hands = {}

    @staticmethod
    def letter(trump):
        return "CSDHN"[trump] if trump >= 0 else None

    def cards_of(self, row, seat):
        return self.game.engine.hand_names(row, seat)

    def held(self, deal, *seats):
        for seat in seats:
            if (deal, seat) not in self._hands:
                self._hands[deal, seat] = self.cards_of(self.deals[deal], seat)
        return [card for seat in seats for card in self._hands[deal, seat]]

    # Cards

    @property
    def trumps(self):
        return trumps_of(self.game, self.trump)

    def suit(self, card):
        return "trump" if card in self.trumps else next(name[:-1] for name in SUITS if SUITS[name] == card[1])

    def in_suit(self, suit):
        """The highest first."""
        if suit == "trump" or self.game.name == "pitch":
            return self.trumps if suit == "trump" else []
        cards = [rank + SUITS[f"{suit}s"] for rank in ORDER]
        return [card for card in cards if card in self.game.cards and card not in self.trumps]

    def higher(self, card):
        cards = self.in_suit(self.suit(card))
        return cards[: cards.index(card)]

    def out_above(self, card):
        return [other for other in self.higher(card) if other not in self.seen]

    def mine(self, suit):
        return [card for card in self.hand if self.suit(card) == suit]

    def beats(self, card, top):
        return card in self.higher(top) or (card in self.trumps and top not in self.trumps)

    def card(self, words):
        """From a name such as `your left bower`, whose first word must be true too."""
        whose, name = re.fullmatch(r"(the |your |partner's |)(.*)", words).groups()
        rank, _, suit = name.partition(" of ")
        if "joker" in name:
            card = "LJ" if "little" in name else "BJ"
        elif name in ("right bower", "left bower", "off-jack"):
            card = "J" + (self.trump if name == "right bower" else SAME_COLOUR[self.trump])
        else:
            card = RANKS.get(rank, rank) + (SUITS[suit] if suit else self.trump)
        assert whose != "your " or card in self.hand
        assert whose != "partner's " or (self.partner, card) in self.trick
        return card

    def cards(self, words, shared_suit=True):
        """In `the king and the queen of hearts`, the suit is that of both."""
        names = re.split(", | and | or ", words)
        suit = "".join(names[-1].partition(" of ")[1:]) * shared_suit
        return [
            self.card(name + suit * bool(re.fullmatch(r"(the )?(\d+|ace|king|queen|jack)", name))) for name in names
        ]

    def seat(self, words):
        named = {"partner": self.partner, "the maker": self.maker, "the bidder": self.maker}
        return named.get(words, (self.me + (1 if words.endswith("left") else 3)) % 4)

    # The trick

    def winning(self, *cards):
        """The seat and card that are ahead, once the mover has played these."""
        best, *others = [*self.trick, *((self.me, card) for card in cards)]
        for play in others:
            best = play if self.beats(play[1], best[1]) else best
        return best

    def playable(self, deal, seat, card):
        """For a seat behind the mover, who plays this card."""
        hand, led = self.held(deal, seat), self.suit(self.trick[0][1] if self.trick else card)
        following = [own for own in hand if self.suit(own) == led]
        trumps = [own for own in hand if own in self.trumps and self.game.rules.get("trump_anytime")]
        return (following + trumps if following else hand) if seat in self.behind else []

    def beaters(self, deal, seats, card):
        top = self.winning(card)[1]
        return [own for seat in seats for own in self.playable(deal, seat, card) if self.beats(own, top)]

    def partner_wins(self, deal, card):
        """With a card that no opponent can beat."""
        theirs = self.beaters(deal, self.opponents, card)
        ours = self.beaters(deal, [self.partner], card)
        return any(not any(self.beats(other, own) for other in theirs) for own in ours)

    def side_wins(self, deal, card):
        ahead = self.winning(card)[0] in (self.me, self.partner)
        return self.partner_wins(deal, card) or (ahead and not self.beaters(deal, self.opponents, card))

    def unbeatable(self, card):
        pack = self.trumps if self.game.name == "pitch" else self.game.cards
        return not any(self.beats(other, card) for other in pack if other not in self.seen)

    def sure_to_win(self, card):
        return self.unbeatable(card) or not set(self.behind) & set(self.opponents)

    def is_lost(self, card):
        seat, top = self.winning(card)
        return seat % 2 != self.me % 2 and (self.partner not in self.behind or self.unbeatable(top))

    def shown_out(self, seat, suit):
        allowed = (suit, "trump") if self.game.rules.get("trump_anytime") else (suit,)
        tricks = [trick for trick in self.tricks if trick and self.suit(trick[0][1]) == suit]
        return any(player == seat and self.suit(card) not in allowed for trick in tricks for player, card in trick)

    # Points

    def is_worth(self, card, words):
        if "Low" in words:
            is_lowest = card == [trump for trump in self.trumps if trump in self.seen][-1]
            return is_lowest and self.game.rules["low_goes_to"] == "taker" and (words == "is Low") == (card[0] == "2")
        if "Game" in words:
            return words == f"counts {FOR_GAME.get(card[0])} for Game"
        return {"is worth a point": 1, "is worth three points": 3}[words] == self.points(card)

    def points(self, card):
        if self.game.name == "setback":
            return card[0] == "J" and card in self.trumps
        if card[0] == "2" and self.game.rules["two_goes_to"] == "holder":
            return 0
        return sum(points for name, points in PITCH_POINTS.items() if self.card(name) == card)

    def counts(self, card):
        """Whether it is worth taking."""
        if self.game.name != "setback" or self.points(card):
            return self.points(card)
        may_be_low = card[0] in "23456789" and any(self.is_worth(card, low) for low in ("is Low", "may be Low"))
        return may_be_low or FOR_GAME.get(card[0], 0) >= 3

    def as_tried(self, move, prize):
        """Of equal cards only one is played out. It and the card named then change places."""
        tried = self.game.engine.action_names(self.view)[self.ends[move][0]["history"][self.view["turn"]]]
        names = [f"the {name}" for name in PITCH_POINTS] if self.game.name == "pitch" else ["Jack", "Off-jack"]
        pair = [name for name in names if self.card(name.lower()) in (move, tried)]
        return pair[1 - pair.index(prize)] if len(pair) == 2 and prize in pair else prize

    def takes(self, end, prize):
        """Whether the mover's side got it in this hand."""
        if self.game.name == "pitch":
            slot = self.trumps[::-1].index(self.card(prize))
            winners = [int(trick).bit_length() - 1 for trick in end["tricks"] if trick >> slot & 1]
            return any(end["shown"][seat] >> winner & 1 for winner in winners for seat in (self.me, self.partner))
        names, trump = self.game.engine.action_names(end)[:52], self.letter(end["trump"])
        ours, theirs, played = (
            [card for place, card in enumerate(names) if cards >> place & 1]
            for cards in (*end["won"][[self.me % 2, 1 - self.me % 2]], end["played"][[self.me, self.partner]].sum())
        )
        if prize == "Game":
            return sum(FOR_GAME.get(card[0], 0) for card in ours) > sum(FOR_GAME.get(card[0], 0) for card in theirs)
        dealt = [card for card in trumps_of(self.game, trump) if card in ours + theirs]
        card = {"High": dealt[0], "Low": dealt[-1], "Jack": f"J{trump}", "Off-jack": f"J{SAME_COLOUR[trump]}"}[prize]
        return card in (played if prize == "Low" and self.game.rules["low_goes_to"] == "holder" else ours)

    # Contracts

    def move(self, words):
        (move,) = (move for move in self.ends if self.game.engine.words.say(self.view, move) == words)
        return move

    def gets_it(self, move, deal):
        end, names = self.ends[move][deal], self.game.engine.action_names(self.view)
        return end["maker"] == self.me and (self.view["phase"] > 0 or names[end["bid"]] == move)

    def is_made(self, move, deal):
        end = self.ends[move][deal]
        return end["maker"] >= 0 and end["points"][end["maker"] % 2] > 0

    def is_theirs(self, move, deal):
        return self.ends[move][deal]["maker"] in ((self.me + 1) % 4, (self.me + 3) % 4)

    def marches(self, move, deal):
        return self.ends[move][deal]["taken"][self.me % 2] == 5

    # Figures

    def share(self, event, given=lambda _: True):
        deals = [deal for deal in range(len(self.shares)) if given(deal)]
        return sum(self.shares[deal] for deal in deals if event(deal)) / sum(self.shares[deal] for deal in deals)

    def happens(self, words, event, given=lambda _: True):
        share = self.share(event, given)
        if "%" not in words:
            return share > 1 - 1e-9
        if words.startswith(("over 99%", "under 1%")):
            return 0.99 < share < 1 if words.startswith("over") else 0 < share < 0.01
        return abs(share - int(re.search(r"\d+", words)[0]) / 100) < 0.0051 and (share < 0.5 or "only" not in words)
