"""Whatever a user types or saves is read, or refused in one line."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsers import PARSERS, reads_or_refuses

every_parser = pytest.mark.parametrize("name", PARSERS)
PIECES = [*'[]{}"=.,:#\n -09\\\0é²', "nan", "null", "true", "9" * 5000, "1e999", "\\ud800", "search", "not"]


@cache
def samples(name):
    return PARSERS[name][1]()


@every_parser
def test_good_input_is_read(name):
    read = [reads_or_refuses(PARSERS[name][0], sample) for sample in samples(name)]
    assert read.count(False) == (2 if name == "agent_name" else 0)  # a file and a module that are not there


@pytest.mark.parametrize("name", [b"~a\0.toml", b"basic:a\nb=c", b"a\nb.toml"])
def test_control_characters_in_a_name_are_refused_in_one_line(name):
    assert not reads_or_refuses(PARSERS["agent_name"][0], name)


@every_parser
@given(data=st.data())
def test_mangled_input_is_read_or_refused_in_one_line(name, data):
    sample = data.draw(st.sampled_from(samples(name)))
    start = data.draw(st.integers(0, len(sample)))
    insert = "".join(data.draw(st.lists(st.sampled_from(PIECES), max_size=3))).encode()
    reads_or_refuses(PARSERS[name][0], sample[:start] + insert + sample[start + data.draw(st.integers(0, 12)) :])
