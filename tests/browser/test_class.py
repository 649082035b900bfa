"""Who is let into the app, and how a locked one tells its visitors apart."""

import socket
import sys
from threading import Event
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from graphinsight_core.locations import APP_FOLDER
from tests.browser.driving import APP, button, go, load, serving, settle, write
from tests.mock_server import MockServer

pytestmark = pytest.mark.browser
CASE = "/errors?run=recorded-1.7B-micro&case=3&notes=1"


def test_two_visitors_cannot_see_change_or_stop_each_others_work(visit):
    held = Event()
    with (
        MockServer(reply=lambda messages: held.wait(120) and "3") as mock,
        serving(server=mock.url, locked=1) as app,
    ):
        ann = visit(app + CASE)
        write(ann, "Note", "Ann's thought")
        bob = visit(app + CASE)
        expect(bob.get_by_role("textbox", name="Note")).to_have_value("")
        write(bob, "Note", "Bob's thought")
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


def opens_a_session(app, host):
    """Connects to the app on this machine, as a browser that knows it by this name would."""
    port = urlsplit(app).port
    stream, origin = f"ws://{host}:{port}/_stcore/stream", f"http://{host}:{port}"
    with socket.create_connection(("127.0.0.1", port)) as line:
        try:
            with connect(stream, sock=line, origin=origin):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        (APP, ["localhost", "127.0.0.1"]),
        (
            (sys.executable, "-m", "streamlit", "run", APP_FOLDER / "app.py"),
            ["localhost", "127.0.0.1"],
        ),
        (
            (*APP, "--server.allowedHosts", "class.test", "--server.allowedHosts", "localhost"),
            ["localhost", "class.test"],
        ),
    ],
)
def test_a_session_opens_only_under_an_allowed_name(command, allowed):
    with serving(command) as app:
        hosts = ("localhost", "127.0.0.1", "class.test", "other.test")
        assert [host for host in hosts if opens_a_session(app, host)] == allowed


def test_in_another_sites_frame_work_survives_a_reload_or_the_page_says_not(visit, mock, tmp_path):
    with serving(server=mock.url, locked=1) as app:
        course = tmp_path / "course.html"
        course.write_text(f'<iframe src="{app}{CASE}" width="1200" height="680"></iframe>')
        page = visit()
        page.goto(course.as_uri())
        frame = page.frame_locator("iframe")
        note, warning = frame.get_by_role("textbox", name="Note"), frame.get_by_text("will lose")
        note.fill("in a frame")
        note.press("Enter")
        settle(page.frames[1])
        page.reload()
        expect(note).to_have_value("in a frame")
        expect(warning).to_be_hidden()
        page.add_init_script("Object.defineProperty(document, 'cookie', {get: () => '', set() {}})")
        page.reload()
        expect(warning).to_be_visible()
