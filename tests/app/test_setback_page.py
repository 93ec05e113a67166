"""Setback at the table, in a real Chromium."""

import re

import pytest
from playwright.sync_api import expect
from test_table_page import CORNER, api, browser, choosing, in_view, page, sit, your_turn  # noqa: F401

from offjack.eval.records import read_record
from offjack.eval.records.replay import replay


@pytest.mark.parametrize(("preset", "points"), [("Standard", 4), ("Smear", 5)])
def test_a_whole_game_is_played_by_clicking(page, tmp_path, preset, points):  # noqa: F811
    page.click("#new")
    page.check("[value=setback]")
    page.get_by_label("Rules", exact=True).select_option(preset)
    page.click("#house summary")
    page.fill("[name=target]", "4")
    page.get_by_label("Beginner").check()
    page.get_by_role("button", name="Deal").click()
    while True:
        while your_turn(page):
            page.locator("[data-move]").first.click(position=CORNER)
        expect(page.locator("#prompt")).to_contain_text(re.compile(r"bid \d in .* took .*The count for Game was"))
        expect(page.locator("#standings dt")).to_have_count(points)
        if not page.get_by_role("button", name="Next hand").count():
            break
        page.get_by_role("button", name="Next hand").click()
        expect(page.locator("#seat-0 [data-card]")).to_have_count(6)
    score = page.locator("#score b").all_inner_texts()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "record")
    final = replay(read_record(tmp_path / "record"))[-1].score
    assert [str(own) for own in final] == score and max(final) >= 4


def test_the_count_for_game_and_each_point_are_in_view_on_a_phone(page, api):  # noqa: F811
    page.set_viewport_size({"width": 375, "height": 667})
    sit(page, api, "setback", lambda state: choosing("play")(state) and state["scene"]["last_trick"])
    expect(page.locator("#standings")).to_contain_text(re.compile(r"High.*\(the .*Low.*Jack.*Game.* \d+, .* \d+"))
    assert in_view(page, "#standings", "#seat-0 .card")
