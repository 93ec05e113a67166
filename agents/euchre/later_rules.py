"""Plain conduct for the published systems under the house rules that their authors did not play."""

from collections.abc import Mapping

from offjack.agents.rules.files import Rule, RuleSet
from offjack.runtime.options import Value


def _rule(name: str, bid: str, *when: str) -> Rule:
    return Rule(name=name, when=when, bid=bid)


_TAKES_FIVE = "alone_takes_five", "bidding"
_THREE_WILL_DO = "no_trump", "not alone_takes_five"
_LONERS = {
    "benny": [
        _rule("joker_and_ace", "alone", "joker", "bidding", "trumps >= 3", "outside_aces"),
        _rule("joker_and_three", "alone", "joker", "bidding", "trumps >= 4"),
    ],
    "partners_best": [_rule("helped", "alone", "partners_best", "bidding", "trumps >= 2", "not jack_to_opponent")],
    "alone_takes_five": [
        _rule("keep_partner", "name", *_TAKES_FIVE),
        _rule("sure_with_ace", "alone", *_TAKES_FIVE, "top_trumps", "trumps >= 4", "outside_aces"),
        _rule("sure_with_five", "alone", *_TAKES_FIVE, "top_trumps", "trumps >= 5"),
        _rule("sure_with_help", "alone", *_TAKES_FIVE, "partners_best", "top_trumps", "trumps >= 4"),
        _rule("top_two_with_help", "alone", *_TAKES_FIVE, "partners_best", "top_trumps >= 2", "outside_aces"),
    ],
    "no_trump": [
        _rule("three_tops", "no trump alone", *_THREE_WILL_DO, "top_tricks >= 3", "seat = 1"),
        _rule("two_tops_helped", "no trump alone", *_THREE_WILL_DO, "partners_best", "top_tricks >= 2", "not bidding"),
    ],
}
_NO_TRUMP = _rule("two_tops", "no trump", "no_trump", "top_tricks >= 2", "not bidding")


def adapt(published: RuleSet, table: Mapping[str, Value]) -> RuleSet:
    """A system that never goes alone still never does.

    The joker counts as any trump does, and no more: it is as good in defence, whatever suit is named.
    """
    rules = list(published.rule)
    if any(rule.bid == "alone" for rule in rules):
        rules += [rule for name, loners in _LONERS.items() if table[name] for rule in loners]
    return published.with_rules(*rules, *([_NO_TRUMP] if table["no_trump"] else []))
