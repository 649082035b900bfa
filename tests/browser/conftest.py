from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import chromium
from tests.browser.driving import load, serving
from tests.mock_server import MockServer
from tests.needs import missing

PATIENCE = 30_000  # ms


# Playwright keeps an event loop running, which must be gone before other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if chromium.find(playwright) is None:
            missing("Chromium was not found. Install it, or name it in GRAPHINSIGHT_TEST_BROWSER.")
        expect.set_options(timeout=PATIENCE)
        launched = chromium.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. No script may fail, and no request leave the machine."""
    contexts, faults = [], []

    def watch(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "localhost":
            faults.append(request.url)

    def open_page(url, beside=None):
        """With `beside`, it is another tab of that page's visitor."""
        if beside is None:
            contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", watch)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        load(page, url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def mock():
    with MockServer(reply=lambda messages: "3") as server:
        yield server


@pytest.fixture(scope="module")
def app(mock):
    """The address of the app, with a mock as its model."""
    with serving(server=mock.url) as url:
        yield url
