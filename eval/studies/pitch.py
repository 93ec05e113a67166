"""The published study of 10-point Pitch, rerun."""

import math
import tomllib
from dataclasses import astuple
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from offjack.agents.base import AFTER_AUCTION, Agent, take_turns
from offjack.agents.registry import load, load_rules
from offjack.agents.rules.files import Rule, RuleSet
from offjack.envs.rng import Stream
from offjack.envs.rows import Array, team_sign
from offjack.eval.duplicate import SEATINGS
from offjack.eval.stats import Mean
from offjack.eval.studies.decisions import auction_decisions
from offjack.eval.studies.judging import against_bot, freeze, is_kept, judge, take_a_look
from offjack.eval.studies.panel import Contrast, figures
from offjack.eval.studies.report import Section
from offjack.eval.studies.study import DEALS, Study

MISPRICED = {
    "open_three_or_two_clean": "open without the ace",
    "take_partner_any": "outbid partner",
    "open_five": "open at 5",
}
BOTS = {"expert": ("expert", "basic", 1), "best:samples=32": ("net", "net", 24)}
"""Who bids against each bot's team, who plays the cards, and one in how many bids it is asked to value."""


def published(study: Study, full: bool) -> list[Section]:
    """Each rule on the deal set that the study used for it. In full: expert play, mispricing and the final set."""
    entries, ladder4 = _entries(), (load_rules(study.game, "ladder4").rule_set, None)
    mined, judged = ([name for name in entries if entries[name]["deals"] == s] for s in ("mining", "judging"))
    contrasts = [*map(_contrast, judged), ladder4]
    basic = dict(zip(mined, against_bot(study, [*map(_contrast, mined)], Stream.MINING), strict=True))
    basic |= zip([*judged, "ladder4"], against_bot(study, contrasts, Stream.JUDGING), strict=True)
    expert = (
        dict(zip([*judged, "ladder4"], against_bot(study, contrasts, Stream.JUDGING, "expert"), strict=True))
        if full
        else {}
    )

    rows = [_beside(name, entry, basic[name], expert.get(name)) for name, entry in entries.items()]
    counted = [row["agrees"] for row in rows if row["agrees"] is not None]
    even = {"name": "ladder4", "deals": basic["ladder4"].count} | figures(basic["ladder4"])
    sections = [
        Section(
            "rules",
            "The 35 published rules",
            "Each rule's gain in points per hand over the rules it was added to. The study gave neither its full "
            "rules nor its baseline player, and ours were chosen to come near its table: this is a calibrated "
            "reconstruction, not an independent confirmation.",
            rows,
            forest=True,
        ),
        Section(
            "agreement",
            "Agreement",
            "Two figures agree if their difference is within its own 95% interval. Rules whose base is unsure "
            "are left out.",
            [{"agree": sum(counted), "of": len(counted)}],
        ),
        Section(
            "against_bot",
            f"The four-rule ladder against {study.bot.name}",
            "On the judging deals. The study found it even.",
            [even | (figures(expert["ladder4"], "expert_") if full else {})],
        ),
    ]
    return sections + ([_mispricing(study), *_final(study)] if full else [])


@cache
def _entries() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("pitch-published.toml").read_text("utf-8"))


def _contrast(name: str) -> Contrast:
    def rule_set(names: list[str]) -> RuleSet:
        rules = [
            Rule(name=f"{name}_{place}", when=when, bid=_entries()[name]["bid"])
            for name in names
            for place, when in enumerate(_entries()[name]["when"])
        ]
        return RuleSet(game="pitch", counts={"ace_twice": {"tops": 1, "ace": 1}}, rule=tuple(rules))

    base = _entries()[name]["added_to"]
    return rule_set([*base, name]), rule_set(base)


def _beside(name: str, entry: dict[str, Any], basic: Mean, expert: Mean | None) -> dict[str, Any]:
    gain, ci95 = entry["basic"]
    agrees = None if entry.get("unsure") else abs(basic.value - gain) <= math.hypot(basic.ci95, ci95)
    row = {"name": name, "deals": basic.count, **figures(basic), "published_gain": gain, "published_ci95": ci95}
    row |= {"agrees": agrees, "published_keep": entry.get("kept", False)}
    if expert:
        row |= figures(expert, "expert_") | dict(
            zip(("published_expert_gain", "published_expert_ci95"), entry["expert"], strict=True)
        )
        row["keep"] = is_kept(basic, expert)
    return row


def _final(study: Study) -> list[Section]:
    ladder, looks = load_rules(study.game, "ladder"), []
    if study.folder:
        freeze(study, ladder)
        looks = [take_a_look(study, ladder)]
    return [section._replace(key=f"final_{section.key}") for section in judge(study, ladder, Stream.FINAL)] + looks


def _mispricing(study: Study) -> Section:
    """What a bot thinks a rule's bids are worth, beside what they win at a table that bids and plays as it does."""
    rows = []
    for bot, (name, words) in product(BOTS, MISPRICED.items()):
        thought, found = (
            Mean(*sums) for sums in study.step(f"{bot}: {words}", [bot, name], partial(_prices, study, bot, name))
        )
        if thought.count:
            rows.append({"name": f"{bot}: {words}", "bids": found.count} | figures(thought, "valued_") | figures(found))
    note = "Points for each bid that the rule changes: as the bot values it, and as it turns out on the judging deals."
    return Section("mispricing", "Does the bot misprice bids?", note, rows, forest=True)


def _prices(study: Study, bot: str, name: str) -> list[tuple[int, float, float]]:
    rival, player, every = BOTS[bot]
    game = study.game
    followers: list[Agent] = [study.follower(rule_set) for rule_set in _contrast(name) if rule_set]
    work = partial(_price, load(game, bot), load(game, rival), load(game, player), followers, every, study.seed)
    parts = study.over_deals(f"{bot}: {MISPRICED[name]}", work, study.size(DEALS[Stream.JUDGING]), 1024)
    return [astuple(mean) for mean in sum(parts, np.full(2, Mean()))]


def _price(
    bot: Any, rival: Agent, player: Agent, followers: list[Agent], every: int, seed: int, numbers: range
) -> Array:
    (new, old), game, thought, found = followers, rival.game, Mean(), Mean()
    for table in range(2):
        rows = auction_decisions(game.deal(numbers, seed=seed, stream=Stream.JUDGING), old, rival, table)[0]
        rows = rows[new.act(game.view(rows)) != old.act(game.view(rows))]
        values, valuations, results = bot.evaluate(rows[::every].copy()).values, [], []
        for follower in (new, old):
            after, actions = rows.copy(), follower.act(game.view(rows))
            game.step(after, actions)
            take_turns(after, [old, rival], SEATINGS[table], AFTER_AUCTION)
            player.play(after)
            valuations.append(values[np.arange(len(values)), actions[::every]])
            results.append(game.rewards(after) * team_sign(table))
        thought, found = thought + Mean.of(np.subtract(*valuations)), found + Mean.of(np.subtract(*results))
    return np.array([thought, found])
