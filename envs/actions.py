"""Reading the name of an action, as people type it."""

import re

from offjack.envs.cards import SUIT_NAMES, SUIT_SYMBOLS, SUITS, parse_card
from offjack.runtime.errors import InputError, unknown

_WORDS = {"p": "pass"} | {
    short: name
    for name, letter, symbol in zip(SUIT_NAMES, SUITS, SUIT_SYMBOLS, strict=True)
    for short in (letter.lower(), symbol, name[:-1])
}


def parse_action(text: object, names: list[str]) -> int:
    """The place among `names` of a typed action: `jc`, `Pass`, `♣ alone`, `bid 4` or just `4`."""
    try:
        name = parse_card(text)
    except InputError:
        words = re.findall(r"\d+|[^\s\d_\ufe0f-]+", str(text)[:100].lower())
        name = " ".join(_WORDS.get(word, word) for word in words)
        name = f"bid {name}" if name.isdigit() else name
    if name not in names:
        raise unknown("action here:", text, names)
    return names.index(name)
