"""`discover`: propose point counts, judge them, freeze the best and measure it once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.registry import load
from offjack.agents.rules.files import Rule, RuleSet
from offjack.agents.shipped import yardstick
from offjack.agents.winning import win_table
from offjack.envs.rng import Stream
from offjack.envs.rows import Array
from offjack.eval.contracts import ContractTable, contract_table
from offjack.eval.stats import Mean
from offjack.eval.studies.counts import Leaks, Line, fit_count
from offjack.eval.studies.decisions import hindsight, offers
from offjack.eval.studies.judging import against_published, freeze, take_a_look, without
from offjack.eval.studies.panel import Contrast, figures, gains
from offjack.eval.studies.report import Section, card_page
from offjack.eval.studies.study import CHEAP_DEALS, Study
from offjack.eval.studies.vocabulary import Vocabulary, vocabulary_of
from offjack.runtime.errors import InputError
from offjack.runtime.files import write_atomically
from offjack.runtime.options import spell_pairs

ROUNDS = 3
SHARD = 4096
PRICE = 0.0001
"""What a line must gain to be proposed, in standard deviations of a hand's reward."""
TOLERANCE = 0.002
"""How far behind the best a simpler card may be, in the same unit."""


def discover(study: Study) -> list[Section]:
    if study.folder is None:
        raise InputError("discover writes a rule file and a card: add --out DIR")
    words, stored = vocabulary_of(study.game), study.step("proposals", "proposals", partial(_propose, study))
    proposed = [RuleSet.model_validate(card | {"about": words.say_count(card["counts"]["points"])}) for card in stored]
    card, sections = _judge(study, proposed)
    rules = study.follower(card, "card")
    write_atomically(study.folder / "card.toml", card.to_toml())
    write_atomically(study.folder / "card.html", card_page(card, words.choosing, spell_pairs(study.game.rules)))
    sections += freeze(study, rules)
    looks = take_a_look(study, rules)
    return [*sections, against_published(study, rules), looks]


def _propose(study: Study) -> list[dict[str, Any]]:
    """Fit a card to the leaks of the bidding network, then each next card to the leaks of the last."""
    game, words, rival = study.game, vocabulary_of(study.game), yardstick(study.game)
    tables = []
    for name, weight, deals in (
        ("basic", 1 - words.net_weight, CHEAP_DEALS),
        ("net", words.net_weight, words.net_deals),
    ):
        work, deals = partial(_table, load(game, name), study.seed), study.size(deals)
        tables += [
            (*part, weight / (2 * deals)) for part in study.over_deals(f"contracts, {name} play", work, deals, SHARD)
        ]
    bidder, weights, cards = load(game, "learned"), None, []
    for _ in range(ROUNDS):
        # Bids are valued against the published rules and against the card's own kind, so that it exploits neither.
        leaks = Leaks.merged(study.pool.map(partial(_leaks, bidder, (rival, rival, bidder), study.seed), tables))
        weights, lines = fit_count(words, leaks, PRICE * win_table(game).spread, weights)
        cards.append(_card(game.name, words, weights, lines))
        bidder = study.follower(cards[-1])
    return [card.model_dump() for card in {card.digest(): card for card in cards}.values()]


def _table(player: Agent, seed: int, numbers: range) -> tuple[range, ContractTable]:
    return numbers, contract_table(player.game.deal(numbers, seed=seed, stream=Stream.MINING), player)


def _leaks(bidder: Agent, rivals: Sequence[Agent], seed: int, shard: tuple[range, ContractTable, float]) -> Leaks:
    (numbers, contracts, weight), game = shard, bidder.game
    deals, rival = game.deal(numbers, seed=seed, stream=Stream.MINING), rivals[numbers.start // SHARD % len(rivals)]
    valued = (hindsight(contracts, deals, bidder, rival, table) for table in range(2))
    return Leaks.merged(Leaks.of(offers(game, vocabulary_of(game).playbook, *pair), weight) for pair in valued)


def _card(game: str, words: Vocabulary, weights: Array, lines: list[Line]) -> RuleSet:
    count = {fact: int(weight) for fact, weight in zip(words.countable, weights, strict=True) if weight}
    rules = list(words.standing_rules)
    for number, line in enumerate(lines, 1):
        (occasion, conditions), (bid, call) = (
            [*words.occasions.items(), *words.special_hands.items()][line.occasion],
            [*words.bids.items()][line.bid - 1],
        )
        says = f"{occasion}, {call} with a count of {line.threshold} or more."
        rules.append(Rule(name=f"line_{number}", says=says, when=(*conditions, f"points >= {line.threshold}"), bid=bid))
    return RuleSet(game=game, about=words.say_count(count), counts={"points": count}, rule=tuple(rules))


def _judge(study: Study, cards: list[RuleSet]) -> tuple[RuleSet, list[Section]]:
    """Take the simplest card shown to be within `TOLERANCE` of the best; then drop lines that cannot show their worth.

    Every interval is widened for the number of cards and lines tried (Bonferroni), which makes both tests harder.
    """
    deals, rival = study.size(2 * CHEAP_DEALS), yardstick(study.game)
    tried = len(cards) + sum(len(card.rule) for card in cards)

    def measure(contrasts: list[Contrast]) -> list[Mean]:
        return gains(study, contrasts, rival, load(study.game, "basic"), Stream.JUDGING, deals)

    def margin(mean: Mean) -> float:
        return mean.half_width(1 - 0.05 / tried)

    results = measure([(card, None) for card in cards])
    best = cards[int(np.argmax([mean.value for mean in results]))]
    gaps = measure([(best, card) for card in cards])
    tolerance = TOLERANCE * win_table(study.game).spread
    card = min(
        (card for card, gap in zip(cards, gaps, strict=True) if gap.value + margin(gap) <= tolerance), key=_complexity
    )
    standing = len(vocabulary_of(study.game).standing_rules)
    while lines := card.rule[standing:]:
        worth = measure([(card, without(card, line.name)) for line in lines])
        weakest = int(np.argmin([mean.value - margin(mean) for mean in worth]))
        if worth[weakest].value > margin(worth[weakest]):
            break
        card = without(card, lines[weakest].name)
    proposals = [
        {"name": card.about, "lines": len(card.rule)} | figures(mean) for card, mean in zip(cards, results, strict=True)
    ]
    kept = [{"name": line.says} | figures(worth[place]) for place, line in enumerate(lines)]
    note = f"Against {rival.name} on {deals:,} judging deals, with basic play. These deals chose, so they lean high."
    return card, [
        Section("proposals", "Cards proposed", note, proposals),
        Section(
            "rules", "The card", f"{card.about} Each line's gain over the rest, of {tried} tried.", kept, forest=True
        ),
    ]


def _complexity(card: RuleSet) -> tuple[int, int]:
    return len(card.rule), sum(map(abs, card.counts["points"].values()))
