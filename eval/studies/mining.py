"""Mining: what hands are worth, and where a rule set gives most away, by a bot's valuation. It only proposes."""

from functools import partial
from typing import Any

import numpy as np

from offjack.agents.base import Agent
from offjack.agents.playbook import PASSES
from offjack.agents.registry import Search
from offjack.agents.rules.agent import RuleAgent
from offjack.agents.rules.facts import columns
from offjack.envs.rng import Stream
from offjack.envs.rows import NOBODY, Array, Rows, join
from offjack.eval.stats import Mean, rounded
from offjack.eval.studies.decisions import Offers, auction_decisions, group, offers
from offjack.eval.studies.report import Section
from offjack.eval.studies.study import DEALS, Study
from offjack.eval.studies.vocabulary import Vocabulary, vocabulary_of
from offjack.runtime.errors import InputError

LEAKS, EXAMPLES, FEWEST = 15, 2, 10


def mine(study: Study, rules: RuleAgent) -> list[Section]:
    deals = study.size(DEALS[Stream.MINING])
    values, leaks = study.step(
        "mining", ["mine each hand once", rules.rule_set.digest()], partial(_mine, study, rules, deals)
    )
    by = f"By {study.bot.name}'s valuation, on {deals:,} mining deals"
    return [
        Section("hand_values", "What hands are worth", f"{by}: each opening bid's gain over passing.", values),
        Section(
            "leaks",
            f"Where {rules.name} gives most away",
            f"{by}: the gain in points per hand from one other call throughout. The bot may misprice bids, and "
            "these are the largest of many figures, so judge a rule before you believe it.",
            leaks,
            forest=True,
        ),
    ]


def _mine(study: Study, rules: RuleAgent, deals: int) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    if not isinstance(study.bot, Search):
        raise InputError(f"{study.bot.name} cannot value bids: use expert, best or search:rollout=AGENT")
    parts = study.over_deals("mining", partial(_value, study.bot, rules, study.seed), deals, study.bot.shard_size)
    rows, values, numbers = map(join, zip(*parts, strict=True))
    words = vocabulary_of(study.game)
    offered = offers(study.game, words.playbook, rows, values)
    chosen = values[np.arange(len(rows)), rules.act(study.game.view(rows))]
    return _hand_values(words, offered, rows), _leaks(words, offered, rows, chosen, numbers, deals)


def _value(bot: Search, rules: Agent, seed: int, numbers: range) -> tuple[Rows, Array, Array]:
    deals = bot.game.deal(numbers, seed=seed, stream=Stream.MINING)
    positions, places = zip(*(auction_decisions(deals, rules, rules, table) for table in range(2)), strict=True)
    rows = join(positions)
    return rows, bot.evaluate(rows).values, numbers.start + np.concatenate(places)


def _spell(words: Vocabulary, facts: Array, names: tuple[str, ...]) -> str:
    """A row of facts, as a rule file's conditions."""
    values = zip(names, columns(words.playbook, facts[None], names)[0], strict=True)
    flag = {name: fact.high == 1 for name, fact in words.playbook.facts.items()}
    return ", ".join(f"{name} = {v}" if not flag[name] else name if v else f"not {name}" for name, v in values)


def _groups(decisions: Array, facts: Array) -> tuple[Array, Array]:
    """As `group`. But only one suit can be named, so of a hand's suits with the same facts, the later get group -1."""
    firsts, groups = group(facts)
    once = np.unique(decisions * len(firsts) + groups, return_index=True)[1]
    return firsts, np.where(np.isin(np.arange(len(groups)), once), groups, -1)


def _hand_values(words: Vocabulary, offered: Offers, rows: Rows) -> list[dict[str, Any]]:
    free = ~columns(words.playbook, offered.facts, ["stuck"])[:, 0].astype(bool)
    opening = np.flatnonzero(free & (rows["maker"][offered.decision] == NOBODY))
    facts, over_passing = offered.facts[opening], offered.values[opening] - offered.values[opening, PASSES, None]
    firsts, groups = _groups(offered.decision[opening], columns(words.playbook, facts, words.holding))
    table: list[dict[str, Any]] = []
    for number, first in enumerate(firsts):
        members = np.ma.masked_invalid(over_passing[groups == number]).mean(axis=0).filled(np.nan)
        worth = {f"bid {bid}": rounded(members[words.playbook.bids.index(bid)]) for bid in words.bids}
        table.append(
            {"holding": _spell(words, facts[first], words.holding), "hands": int((groups == number).sum())} | worth
        )
    return [row for row in table if row["hands"] >= FEWEST]


def _leaks(
    words: Vocabulary, offered: Offers, rows: Rows, chosen: Array, numbers: Array, deals: int
) -> list[dict[str, Any]]:
    playbook = words.playbook
    missed = np.nan_to_num(offered.values - chosen[offered.decision, None])
    firsts, groups = _groups(offered.decision, columns(playbook, offered.facts, words.situation + words.holding))
    # Passing is one choice however many suits were offered, so it counts once: with the suit worth most.
    strongest = np.lexsort((-np.nan_to_num(offered.values[:, PASSES + 1]), groups < 0, offered.decision))
    missed[strongest[1:][np.diff(offered.decision[strongest]) == 0], PASSES] = 0
    leaks: list[dict[str, Any]] = []
    for number, first in enumerate(firsts):
        members = np.flatnonzero(groups == number)
        bid = int(missed[members].sum(axis=0).argmax())
        # Both teams' decisions are counted, so a team meets half of them.
        gain = Mean.of(np.bincount(numbers[offered.decision[members]], missed[members, bid] / 2, deals))
        if len(members) >= FEWEST and gain.value > 0:
            worst = members[np.argsort(-missed[members, bid], kind="stable")[:EXAMPLES]]
            leaks.append(
                {
                    "name": _spell(words, offered.facts[first], words.situation + words.holding),
                    "better call": playbook.bids[bid],
                    "decisions": len(members),
                    "gain": rounded(gain.value),
                    "ci95": rounded(gain.ci95),
                    "examples": " / ".join(words.example(rows[offered.decision[i]], offered.suit[i]) for i in worst),
                }
            )
    return sorted(leaks, key=lambda leak: -leak["gain"])[:LEAKS]
