"""Only a person's act writes or chooses: no refresh, cold link, second tab or Back does."""

import re

import pytest
from playwright.sync_api import expect

from graphinsight_core.store.remarks import Remark, remarks
from tests.browser.driving import button, settle, start_batch, unfold, write

pytestmark = pytest.mark.browser


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def test_a_note_survives_a_cold_link_during_a_batch(visit, busy_app):
    page = visit(f"{busy_app.url}/errors?run=older&notes=1")
    button(page, "Next").click()
    settle(page)
    write(page, "Note", "look again")
    write(page, "Tag", "odd")
    link, late = page.url, []
    other = visit()
    # On a slow line, a control's script comes only after the page has been drawn again.
    scripts = re.compile("/(TextInput|Selectbox)[.]")
    other.route(scripts, lambda route: late.append(route))
    with start_batch(page, busy_app):
        with other.expect_request(scripts):  # so its controls have been sent during the batch
            other.goto(link)
        settle(other)
    expect(button(other, "Stop")).to_have_count(0)
    settle(other)
    assert late
    for route in late:  # which takes in any that is asked for meanwhile
        route.continue_()
    other.unroute(scripts)
    expect(box(other, "Note")).to_have_value("look again")
    other.get_by_text("Edit and ask again").click()  # any act sends every control's value
    settle(other)
    assert other.url == f"{link}&editing=1"
    assert [*remarks(busy_app.run).values()] == [Remark("look again", "odd")]


@pytest.mark.parametrize("undo", ["Clear filters", "Back"])
def test_a_filter_that_was_undone_out_of_sight_does_not_come_back(visit, busy_app, undo):
    page = visit(f"{busy_app.url}/errors?run=older")
    filters = page.locator("summary", has_text="Filters")
    filters.click()
    page.get_by_text("Methods disagree").click()
    filters.click()
    page.wait_for_url("**disagree=1**")
    settle(page)
    page.go_back() if undo == "Back" else button(page, undo).click()
    settle(page)
    button(page, "Next").click()  # any act or refresh sends every control's value
    expect(page.get_by_text("case 2 of")).to_be_visible()
    assert "disagree" not in page.url
    filters.click()
    expect(page.get_by_role("switch", name="Methods disagree")).not_to_be_checked()


def test_the_list_of_cases_and_the_tabs_follow_clicks_and_keys(visit, busy_app):
    page = visit(f"{busy_app.url}/errors?run=older")
    unfold(page, "List all the cases")
    table = page.get_by_test_id("stDataFrame")
    table.click(position={"x": 200, "y": 105})
    expect(page.get_by_text("case 3 of")).to_be_visible()
    settle(page)
    button(page, "Previous").click()
    settle(page)
    button(page, "Previous").click()
    expect(page.get_by_text("case 1 of")).to_be_visible()
    page.get_by_role("tab", name="Cases").click()
    for look in ("Patterns", "Verdicts"):
        page.keyboard.press("ArrowRight")
        settle(page)
        assert f"look={look}" in page.url
