"""An `Engine` that does not fit the rows is refused when it is made."""

from dataclasses import replace

import numba
import numpy as np
import pytest

from offjack.envs import InputError, pitch
from offjack.envs.features import over
from offjack.envs.rows import row_type

RULES = pitch.ENGINE.house_rules


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"house_rules": (*RULES, replace(RULES[-1], name="one_more"))}, f"pass house_rules={len(RULES) + 1}"),
        ({"house_rules": (*RULES[:-1], replace(RULES[-1], default="any"))}, "must list its default first"),
        ({"house_rules": (replace(RULES[0], actions=("new",)), *RULES[1:])}, "set base_rules"),
        ({"house_rules": (replace(RULES[1], default=11),), "hand_size": lambda _: 9}, "deal_size cannot be 11"),
        ({"actions": ("any",) * 40, "card_actions": 32}, "bits in a hand .* to 31, not 32"),
        ({"actions": ("any",) * 64}, "actions .* to 63, not 64"),
        ({"row": row_type(128), "ranges": {}}, "turns .* to 127, not 128"),
        ({"row": np.dtype([("hands", "i4", 4)])}, "row_type"),
        ({"hand_size": lambda _: 14}, "hand_size .* to 13"),
        ({"ranges": {"stok": range(4)}}, "did you mean 'stock'"),
    ],
)
def test_a_limit_is_named(change, message):
    with pytest.raises(InputError, match=message):
        replace(pitch.ENGINE, **change)


def test_over_divides_any_numbers():
    divide = numba.njit(lambda number, whole: over(number, whole))
    for number, whole in (3, 20), (-3, 4), (3, 21), (7, 5000), (200, 10):
        assert divide(number, whole) == np.float32(number / whole)
