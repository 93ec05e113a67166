"""Every sentence that a reason may open with, and what must be so for it to be true.

In a pattern, {better}, {worse} and {top} must name those cards. Each other field is handed to the check.
"""

import re

from onlooker import SUITS

_NAME = r"(?:right bower|left bower|off-jack|(?:big |little )?joker|(?:ace|king|queen|jack|\d+)(?: of [a-z]+s)?)"
_CARD = rf"(?:the|your|partner's) {_NAME}"
_OFTEN = r"in every deal tried|(?:only |in |over |under )?\d+%(?: of the time| of deals)?"
_UNBEATEN = f"nothing that is still out beats {_CARD}"
FIELDS = {
    **{name: rf"(?P<{name}>{_CARD})" for name in ("better", "worse", "top")},
    "card": f"({_CARD})",
    "cards": rf"({_CARD}(?:(?:, | and | or ){_CARD})*)",
    "often": f"({_OFTEN})",
    "suit": "(trump|club|spade|diamond|heart)",
    "who": "(partner|the maker|the bidder|the opponent on your (?:left|right))",
    "worth": r"(is worth [a-z ]+?|is Low|may be Low|counts \d+ for Game)",
    "prize": f"({_CARD}|High|Low|Jack|Off-jack|Game)",
    "move": "([a-z0-9 ]+?)",
    "contract": "(?:with ([a-z]+) as trump|at no trump)",
    "ending": "(your side makes it|your side is euchred|your side is set|they make it|they are euchred|they are set)",
    "top_of_suit": f"({_CARD} (?:is the highest [a-z]+ left|beats every [a-z]+ that is still out)|{_UNBEATEN})",
    "but": f"(, but {_UNBEATEN}|, but {_CARD} (?:{_OFTEN}))",
}
CLAIMS = {}


def claim(pattern):
    def register(check):
        CLAIMS[re.compile(pattern.format(**FIELDS))] = check
        return check

    return register


def verify(o, cause):
    """Of an `Onlooker`. Returns the checks that it took."""
    used = []
    for sentence in cause.removesuffix(".").split(". "):
        assert sentence[0].isupper() and not re.search(r"\d \d", sentence), cause
        sentence = sentence[0].lower() + sentence[1:]
        fits = [(found, check) for pattern, check in CLAIMS.items() if (found := pattern.fullmatch(sentence))]
        assert fits, f"nothing checks {sentence!r}"
        for found, check in fits:
            named = found.re.groupindex
            for role in (role for role in named if found[role]):
                assert o.card(found[role]) == (o.winning()[1] if role == "top" else getattr(o, role)), cause
            fields = [field for place, field in enumerate(found.groups(), 1) if place not in named.values()]
            assert check(o, *fields), f"{cause} ({o.hand}, {o.tricks}: {o.better} over {o.worse})"
            used.append(check)
    return used


def beaten(o, often, card, seats=None):
    return o.happens(often, lambda deal: o.beaters(deal, seats or o.opponents, card))


def trumped(o, often, card, seats=None):
    return o.happens(often, lambda deal: set(o.beaters(deal, seats or o.opponents, card)) & set(o.trumps))


def holds(o, often, seats, cards):
    return o.happens(often, lambda deal: set(o.held(deal, *seats)) & set(cards))


def tops_suit(o, words, card):
    if words.startswith("nothing"):
        return o.card(words.split(" beats ")[1]) == card and o.unbeatable(card)
    highest = re.fullmatch(r"(?P<card>.*) is the highest (?P<suit>\w+) left", words)
    found = highest or re.fullmatch(r"(?P<card>.*) beats every (?P<suit>\w+) that is still out", words)
    in_sight = set(o.higher(card)) & {*o.hand, *(own for _, own in o.trick)}
    is_it = (o.card(found["card"]), found["suit"]) == (card, o.suit(card))
    return is_it and not o.out_above(card) and not (highest and in_sight)


def but_hardly(o, words):
    if "nothing" in words:
        return o.card(words.split(" beats ")[1]) == o.better and o.unbeatable(o.better)
    card, often = re.fullmatch(", but {card} {often}".format(**FIELDS), words).groups()
    return o.card(card) == o.better == o.winning(o.better)[1] and beaten(o, often, o.better)


def count_in_trick(o, words):
    return not words or all(o.counts(card) and card in dict(o.trick).values() for card in o.cards(words))


def goes_ahead(o, card, verb="beat"):
    trumps = card in o.trumps and o.winning()[1] not in o.trumps and o.trump != "N"
    return o.winning(card)[0] == o.me and trumps == (verb == "trump")


# Points


@claim("{worse} {worth}, and {cards} (is|are) still out")
def higher_cards_are_out(o, worth, cards, verb):
    higher = o.out_above(o.worse)
    return o.is_worth(o.worse, worth) and o.cards(cards) == higher and (verb == "is") == (len(higher) == 1)


@claim("{worse} {worth}, and an opponent( behind you)? can beat (it|{top}) {often}")
def point_can_be_beaten(o, worth, behind, it, often):
    ahead = o.winning(o.worse)[0] == (o.me if it == "it" else o.partner)
    return o.is_worth(o.worse, worth) and ahead and bool(behind) == bool(o.trick) and beaten(o, often, o.worse)


@claim("{worse} {worth}, and partner can win this trick {often}")
def point_needs_partner(o, worth, often):
    return o.is_worth(o.worse, worth) and o.happens(often, lambda deal: o.partner_wins(deal, o.worse))


@claim("{worse} {worth}, and this trick is already lost to {top}")
def point_is_lost(o, worth):
    return o.is_worth(o.worse, worth) and o.is_lost(o.worse)


@claim("{better} {worth}, and is sure to win now, while later it could be caught")
def point_wins(o, worth):
    wins = o.winning(o.better)[0] == o.me and o.sure_to_win(o.better)
    return o.is_worth(o.better, worth) and wins and not o.unbeatable(o.better)


@claim("{better} {worth}, and {top} is sure to bring it home")
def point_goes_to_partner(o, worth):
    return o.is_worth(o.better, worth) and o.winning(o.better)[0] == o.partner and o.sure_to_win(o.winning()[1])


@claim("{better} {worth}, and now is the time to bring it home: your side can win this trick {often}")
def point_may_come_home(o, worth, often):
    return o.is_worth(o.better, worth) and o.happens(often, lambda deal: o.side_wins(deal, o.better))


@claim("if you play {better}, your side takes {prize} {often}, against {often} after {worse}")
@claim("if you keep {worse}, your side takes {prize} {often}, against {often} without it")
def prize_is_taken(o, prize, *oftens):
    return all(
        o.happens(often, lambda deal, move=move: o.takes(o.ends[move][deal], o.as_tried(move, prize)))
        for often, move in zip(oftens, (o.better, o.worse), strict=True)
    )


# Following


def alone_beats(o, only, verb):
    others = [card for card in o.hand if card != o.better and o.winning(card)[0] == o.me]
    return goes_ahead(o, o.better, verb) and o.winning(o.worse)[0] in o.opponents and not (only and others)


@claim("(only )?{better} (beat|trump)s {top}; {worse} loses the trick(?:, and {cards} with it)?")
def other_loses(o, only, verb, cards):
    return alone_beats(o, only, verb) and o.is_lost(o.worse) and count_in_trick(o, cards)


@claim("(only )?{better} (beat|trump)s {top}; {worse} leaves the trick to partner, who can win it {often}")
def other_leaves_it(o, only, verb, often):
    return alone_beats(o, only, verb) and o.happens(often, lambda deal: o.partner_wins(deal, o.worse))


@claim("(?:with {cards} in the trick, )?an opponent behind you can beat {card} {often}{but}")
def other_is_weaker(o, cards, card, often, but):
    is_ahead = o.winning(o.worse) in ((o.me, o.card(card)), (o.partner, o.card(card)))
    return count_in_trick(o, cards) and is_ahead and beaten(o, often, o.worse) and but_hardly(o, but)


@claim("{top} is sure to win the trick, so {worse} is wasted on it")
def partner_is_safe(o):
    return o.winning(o.better)[0] == o.partner and o.sure_to_win(o.winning()[1]) and o.winning(o.worse)[0] == o.me


@claim("{top} is winning, and holds the trick {often}, so {worse} is better kept")
def partner_may_hold(o, often):
    return o.winning(o.better)[0] == o.partner and o.happens(often, lambda d: not o.beaters(d, o.opponents, o.better))


@claim("{better} is enough to win the trick, and saves {worse} for a later one")
def lower_wins(o):
    return o.winning(o.better)[0] == o.me and o.sure_to_win(o.better) and o.beats(o.worse, o.better)


@claim("{better} is enough to (beat|trump) {top}, and saves {worse} for later")
def lower_goes_ahead(o, verb):
    return goes_ahead(o, o.better, verb) and o.beats(o.worse, o.better)


@claim("partner plays after you, and can win the trick {often}, so {worse} is better kept")
def partner_is_behind(o, often):
    return o.partner in o.behind and o.happens(often, lambda deal: o.partner_wins(deal, o.better))


@claim("an opponent behind you can beat {worse} {often}, and then it is wasted")
def would_be_beaten(o, often):
    return o.winning(o.worse)[0] == o.me and beaten(o, often, o.worse)


@claim("there is little to win in this trick so far, so {worse} is better kept for one that counts")
def trick_is_empty(o):
    return not any(o.counts(card) for _, card in o.trick)


# Keeping


@claim("{worse} is a trump, and {better} is not: keep the trump")
def is_a_trump(o):
    return o.worse in o.trumps and o.better not in o.trumps and o.trump != "N"


@claim("{worse} guards {card}, which without it can fall to {card}")
def is_a_guard(o, guarded, danger):
    best, *small = sorted(o.mine(o.suit(o.worse)), key=lambda card: len(o.higher(card)))
    higher = o.out_above(best)
    return o.card(guarded) == best and o.worse in small and len(small) == len(higher) and o.card(danger) in higher


@claim("{top_of_suit}, while {better} can lose to {card}")
def is_a_winner(o, top, card):
    return tops_suit(o, top, o.worse) and o.card(card) in o.out_above(o.better)


@claim("{better} is your only {suit}: without it you can trump {suit}s")
def makes_a_void(o, suit, again):
    return o.mine(suit) == [o.better] and suit == again and o.mine("trump") and o.trump != "N"


@claim("neither card beats {top}, so keep the higher one")
def neither_wins(o):
    return o.winning(o.better) == o.winning(o.worse) and is_higher(o)


@claim("{worse} is the higher card, and so the one to keep")
def is_higher(o):
    return o.worse in o.higher(o.better)


@claim("{worse} is your only {suit}, and you can spare one of your {suit}s")
def is_spare(o, short, long):
    return o.mine(short) == [o.worse] and o.better in o.mine(long) and len(o.mine(long)) > 1


@claim("{better} beats no {suit} that is still out, so it is the one to spare")
def is_lowest(o, suit):
    lower = {low for low in o.in_suit(suit) if o.better in o.higher(low)}
    return o.suit(o.better) == suit and lower <= o.seen


@claim(
    "keep the suit that they hold: an opponent has a {suit} that {worse} beats {often}, "
    "and a {suit} that {better} beats {often}"
)
def stops_a_suit(o, *fields):
    return all(
        o.suit(card) == suit and holds(o, often, o.opponents, [low for low in o.in_suit(suit) if card in o.higher(low)])
        for card, suit, often in ((o.worse, *fields[:2]), (o.better, *fields[2:]))
    )


# Leading


@claim("an opponent can trump {worse} {often}(?:, so draw trumps first|{but})")
def would_be_trumped(o, often, but):
    return trumped(o, often, o.worse) and (but_hardly(o, but) if but else o.better in o.trumps)


@claim("{who} has shown out of {suit}s, and can trump {worse} {often}(, so draw trumps first)?")
def opponent_is_void(o, who, suit, often, draw):
    void = o.shown_out(o.seat(who), suit) and o.suit(o.worse) == suit and o.seat(who) in o.opponents
    return void and trumped(o, often, o.worse, [o.seat(who)]) and bool(draw) == (o.better in o.trumps)


@claim("nothing that is still out beats {better}, and it draws their trumps: an opponent has a trump {often}")
def top_trump_draws(o, often):
    return o.unbeatable(o.better) and draws(o, often)


@claim("partner named trump, and holds {card} {often}: a trump lead draws theirs")
def partner_draws(o, card, often):
    return o.maker == o.partner and o.better in o.trumps and holds(o, often, [o.partner], [o.card(card)])


@claim("a trump lead draws theirs, before they can trump {card}: an opponent has a trump {often}")
def draws_for_a_winner(o, card, often):
    return o.card(card) not in o.trumps and not o.out_above(o.card(card)) and draws(o, often)


@claim("your side named trump, and a trump lead draws theirs: an opponent has a trump {often}")
def makers_draw(o, often):
    return o.maker in (o.me, o.partner) and draws(o, often)


def draws(o, often):
    return not o.trick and o.better in o.trumps and holds(o, often, o.opponents, o.trumps)


@claim("no trumps are still out, so there are none to draw, and {worse} can wait")
def none_are_out(o):
    return o.worse in o.trumps and set(o.trumps) <= o.seen


@claim("the opponents have no trump {often}, and then a trump lead draws nothing from them")
def none_to_draw(o, often):
    return o.worse in o.trumps and o.happens(often, lambda deal: not set(o.held(deal, *o.opponents)) & set(o.trumps))


@claim("partner (?:has shown out of {suit}s, and )?can trump a {suit} lead {often}")
def partner_trumps(o, void, suit, often):
    shown = not void or (void == suit and o.shown_out(o.partner, suit))
    return shown and o.suit(o.better) == suit != "trump" and trumped(o, often, o.better, [o.partner])


@claim("partner can take over the trick {often} if you lead {better}")
def partner_takes_over(o, often):
    return not o.trick and o.happens(often, lambda deal: o.partner_wins(deal, o.better))


@claim("an opponent can beat {worse} {often}{but}")
def lead_is_weaker(o, often, but):
    return not o.trick and beaten(o, often, o.worse) and but_hardly(o, but)


@claim("{better} has the better chance: it gets past the opponents {often}, and {worse} {often}")
def lead_has_a_chance(o, *oftens):
    pairs = zip(oftens, (o.better, o.worse), strict=True)
    return all(o.happens(often, lambda d, card=card: not o.beaters(d, o.opponents, card)) for often, card in pairs)


@claim("{top_of_suit}, while an opponent can beat {worse} {often}")
def lead_is_a_winner(o, top, often):
    return tops_suit(o, top, o.better) and beaten(o, often, o.worse)


@claim(
    "nothing that is still out beats {worse}, so it can wait"
    "(?: for a trick with more in it|: it takes a trick whenever you play it)?"
)
def can_wait(o):
    return o.worse in o.trumps and o.unbeatable(o.worse)


@claim("an opponent holds {cards} {often}, so {worse} is better kept than led into it")
def led_into(o, cards, often):
    higher = o.cards(cards, shared_suit=False)
    return not o.trick and higher == o.out_above(o.worse) and holds(o, often, o.opponents, higher)


@claim("they named trump, and a trump lead draws partner's too: partner has a trump {often}")
def draws_partners(o, often):
    return o.maker in o.opponents and o.worse in o.trumps and holds(o, often, [o.partner], o.trumps)


@claim("{worse} is your last trump: once it is led, you have nothing to trump with")
def is_last_trump(o):
    return o.mine("trump") == [o.worse]


@claim("{top_of_suit}, and an opponent can trump it {often}: leading it saves your trumps")
def saves_trumps(o, top, often):
    return tops_suit(o, top, o.better) and trumped(o, often, o.better) and o.worse in o.trumps


# What tells the deals apart


def matters(o, often, event):
    gains = [share * gain for share, gain in zip(o.shares, o.gains, strict=True)]
    return o.happens(often, event) and sum(gain for deal, gain in enumerate(gains) if event(deal)) > 0.7 * sum(gains)


@claim("the choice matters most when (?:{who}|(an|no) opponent) holds {card}, as happens {often}")
def card_matters(o, who, any_opponent, card, often):
    seats = [o.seat(who)] if who else o.opponents
    return matters(o, often, lambda deal: (o.card(card) in o.held(deal, *seats)) != (any_opponent == "no"))


@claim(
    "the choice matters most when {who} has (no|a|at most one|two or more|three or more) {suit}s?, as happens {often}"
)
def length_matters(o, who, amount, suit, often):
    least, most = {"no": (0, 0), "a": (1, 13), "at": (0, 1), "two": (2, 13), "three": (3, 13)}[amount.split()[0]]
    return matters(o, often, lambda deal: least <= len(set(o.held(deal, o.seat(who))) & set(o.in_suit(suit))) <= most)


# Calls


def is_holding(o, suit, words, picks_up=True):
    """From here on, the onlooker takes that suit for trump."""
    o.trump = SUITS.get(suit, "N")
    takes_up_card = picks_up and o.up_card and o.round_one and o.me == o.dealer and o.view["phase"] == 0
    hand = o.hand + [o.up_card] * bool(takes_up_card)
    heads = [cards[0] for name in SUITS if (cards := o.in_suit(name[:-1]))]
    said = re.sub("^just |no trumps(, just )?| outside$|no card that heads a suit", "", words).replace(", plus ", ", ")
    named = o.cards(said, shared_suit=False) if said else []
    return sorted(named) == sorted(card for card in hand if card in o.trumps + heads)


def names_that_trump(o, move):
    trumps = [o.letter(o.ends[move][deal]["trump"]) for deal in range(len(o.shares)) if o.gets_it(move, deal)]
    return o.trump in trumps


def ends_so(o, move, ending, often, given):
    return o.happens(often, lambda deal: o.is_made(move, deal) == ("make" in ending), given)


@claim("{contract} you hold ([^;]+)(?:; if you {move}( and get it)?, {ending} {often})?")
def holding(o, suit, cards, words, outbid, ending, often):
    if not is_holding(o, suit, cards):
        return False
    if not words:
        return o.view["trump"] >= 0 or any(names_that_trump(o, move) for move in o.ends)
    move = o.move(words)
    always = o.share(lambda deal: o.gets_it(move, deal)) > 1 - 1e-9
    fits = names_that_trump(o, move) and always != bool(outbid) and ending.startswith("your")
    return fits and ends_so(o, move, ending, often, lambda deal: o.gets_it(move, deal))


@claim("(?:but )?if you {move}, (they name|partner names) trump(?: {often})?, and then {ending} {often}")
def others_name_trump(o, words, side, named, ending, often):
    move, theirs = o.move(words), side.startswith("they")

    def they_do(deal):
        return o.is_theirs(move, deal) if theirs else o.ends[move][deal]["maker"] == o.partner

    partner_has_called = (o.partner - o.dealer - 1) % 4 < (o.me - o.dealer - 1) % 4
    certain = (partner_has_called if theirs else o.me == o.dealer) and o.maker in (
        o.opponents if theirs else [o.partner]
    )
    fits = (o.happens(named, they_do) if named else certain) and ending.startswith("they") == theirs
    return fits and ends_so(o, move, ending, often, they_do)


@claim("(?:but )?if you {move}, you get to name ([a-z ]+?) {often}, holding (.+)")
def names_later(o, words, suit, often, cards):
    ends = o.ends[o.move(words)]
    return is_holding(o, suit, cards, picks_up=False) and o.happens(
        often, lambda deal: ends[deal]["maker"] == o.me and o.letter(ends[deal]["trump"]) == o.trump
    )


@claim("it pushes them up: when they outbid it, {ending} {often}, not {often}")
def pushes(o, ending, now, before):
    def both(deal):
        return o.is_theirs(o.better, deal) and o.is_theirs(o.worse, deal)

    return ends_so(o, o.better, ending, now, both) and ends_so(o, o.worse, ending, before, both)


@claim(r"your side takes (\d+\.\d) points on average")
def takes_points(o, points):
    deals = [deal for deal in range(len(o.shares)) if o.gets_it(o.worse, deal)]
    total = sum(o.shares[deal] * o.ends[o.worse][deal]["taken"][o.me % 2] for deal in deals)
    return abs(total / sum(o.shares[deal] for deal in deals) - float(points)) < 0.051


@claim("how often your side takes each point: (.*)")
def takes_prizes(o, words):
    ends, told = o.ends[o.worse], [part.split(" ", 1) for part in re.split(", | and ", words)]
    return len(told) == 4 + o.game.rules["off_jack"] and all(
        o.happens(often, lambda d, prize=prize: o.takes(ends[d], prize), lambda d: o.gets_it(o.worse, d))
        for prize, often in told
    )


@claim("a smudge needs every point and all six tricks, which your side takes {often}")
def smudge(o, often):
    ends, prizes = o.ends["smudge"], ["High", "Low", "Jack", "Game"] + ["Off-jack"] * o.game.rules["off_jack"]

    def takes_all(deal):
        return ends[deal]["taken"][o.me % 2] == 6 and all(o.takes(ends[deal], prize) for prize in prizes)

    return o.happens(often, takes_all, lambda deal: o.gets_it("smudge", deal))


@claim("a bid of 10 decides the whole game, and your side takes all ten {often}")
def top_bid(o, often):
    ends = o.ends["bid 10"]
    return o.view["target"] and o.happens(
        often, lambda deal: ends[deal]["taken"][o.me % 2] == 10, lambda deal: o.gets_it("bid 10", deal)
    )


# Euchre's own


@claim("alone( with partner's best card)? you take all five {often}, for 4 points in place of 2")
def marches_alone(o, helped, often):
    is_so = o.better.endswith("alone") and bool(helped) == o.game.rules["partners_best"]
    return is_so and o.happens(often, lambda deal: o.ends[o.better][deal]["points"][o.me % 2] == 4)


@claim(
    "alone you take all five {often}, and (?:are euchred {often}, against {often} with partner|with partner {often})"
)
def needs_partner(o, march, alone, helped, march_helped):
    if not (o.worse.endswith("alone") and o.happens(march, lambda deal: o.marches(o.worse, deal))):
        return False
    if march_helped:
        return o.happens(march_helped, lambda deal: o.marches(o.better, deal))
    return all(o.happens(f, lambda d, m=m: not o.is_made(m, d)) for f, m in ((alone, o.worse), (helped, o.better)))


@claim("a call shuts out partner's loner: if you pass, partner goes alone {often}, and then takes all five {often}")
def partner_goes_alone(o, often, march):
    def does(deal):
        return o.ends["pass"][deal]["maker"] == o.partner and o.ends["pass"][deal]["sitting_out"] >> o.me & 1

    return o.happens(often, does) and o.happens(march, lambda deal: o.marches("pass", deal), does)


@claim("partner would pick up {card}")
def partner_picks_up(o, card):
    o.trump = o.up_card[1]
    return o.round_one and o.dealer == o.partner and o.card(card) == o.up_card


@claim("ordering it up hands the dealer the right bower")
def dealer_picks_up(o):
    return o.round_one and o.dealer in o.opponents and o.up_card[0] == "J"


@claim("alone you euchre the maker {often}, (?:for 4 points in place of 2|and with partner {often})")
def defends(o, alone, helped):
    scores_four = o.happens(alone, lambda deal: o.ends["defend alone"][deal]["points"][o.me % 2] == 4)
    return scores_four and (not helped or o.happens(helped, lambda deal: not o.is_made("pass", deal)))


@claim("you give up only 9s and 10s, and the three cards that you take include (an ace.*?(?:jack|joker)) {often}")
def kitty_is_rich(o, cards, often):
    def kitty(deal):
        return set(o.game.cards) - {o.up_card, *o.held(deal, 0, 1, 2, 3)}

    def is_rich(deal):
        taken = [card for place, card in enumerate(o.game.cards) if o.deals[deal]["kitty"] >> place & 1]
        return set(taken) <= kitty(deal) and any(card[0] in "AJ" or card == "BJ" for card in taken)

    return ("joker" in cards) == o.game.rules["benny"] and o.happens(often, is_rich)


@claim("{cards} will be (trumps|a trump) if the up-card is ordered up")
def would_be_trumps(o, cards, noun):
    cards = o.cards(cards)
    return all(card in o.hand and card[1] == o.up_card[1] for card in cards) and (noun == "trumps") == (len(cards) > 1)


@claim("{better} is your only card of its suit, so it may leave you a void")
def may_be_void(o):
    return o.mine(o.suit(o.better)) == [o.better]


@claim(
    "partner plays alone, and {card} (?:is higher than {card}|is a trump, while {card} is not"
    "|cannot be beaten in its suit, while {card} can lose to {card})"
)
def suits_the_loner(o, wanted, lower, plain, loser, winner):
    wanted, other = o.card(wanted), o.card(lower or plain or loser)
    passing = o.view["subphase"] != 0
    if o.maker != o.partner or not o.view["alone"] or (wanted, other) != (o.worse, o.better)[:: -1 if passing else 1]:
        return False
    if winner:
        return not o.out_above(wanted) and o.card(winner) in o.out_above(other)
    return wanted in o.higher(other) if lower else wanted in o.trumps and other not in o.trumps
