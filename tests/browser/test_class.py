"""Two visitors to one locked app."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, go, load, serving, settle
from tests.mock_server import MockServer

pytestmark = pytest.mark.browser
CASE = "/errors?run=recorded-1.7B-micro&case=3"


def write_note(page, text):
    page.get_by_role("textbox", name="Note").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_two_visitors_cannot_see_change_or_stop_each_others_work(visit):
    held = Event()
    with (
        MockServer(reply=lambda messages: held.wait(120) and "3") as mock,
        serving(server=mock.url, locked=1) as app,
    ):
        ann = visit(app + CASE)
        write_note(ann, "Ann's thought")
        bob = visit(app + CASE)
        expect(bob.get_by_role("textbox", name="Note")).to_have_value("")
        write_note(bob, "Bob's thought")
        load(ann, app + CASE)  # she is known again after a reload
        expect(ann.get_by_role("textbox", name="Note")).to_have_value("Ann's thought")

        go(ann, "Benchmark")
        button(ann, "New run").click()
        form = ann.get_by_role("dialog")
        expect(form).to_contain_text("removed after 7 days")
        button(form, "Start").click()
        expect(button(ann, "Stop")).to_be_visible()
        expect(ann.get_by_text("No word from the server for")).to_be_visible()
        load(bob, ann.url)
        expect(bob.get_by_text("another visitor")).to_be_visible()
        expect(button(bob, "Stop")).to_have_count(0)
        bob.get_by_role("combobox", name="Run").click()
        expect(bob.get_by_role("option").first).to_contain_text("recorded")

        button(ann, "Stop").click()
        expect(button(ann, "Resume")).to_be_visible()
        held.set()
        ann.close()
        bob.close()
