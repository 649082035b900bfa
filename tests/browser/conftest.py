from threading import Event
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.database import open_store
from tests.browser import chromium
from tests.browser.driving import load, serving
from tests.mock_server import MockServer
from tests.needs import missing
from tests.small_runs import SMALL, answer_run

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

    def open_page(url=None, beside=None):
        """With `beside`, it is another tab of that page's visitor."""
        if beside is None:
            contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("request", watch)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        if url:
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


@pytest.fixture(scope="module")
def busy_app(tmp_path_factory):
    """An app with two runs in its store. Its model replies only while `answering` is set."""
    store, answering = open_store(tmp_path_factory.mktemp("busy")), Event()
    answering.set()
    with MockServer(reply=lambda messages: answering.wait(120) and "3") as mock:
        model = ServerModel(mock.url, "mock-model")
        older, _ = (
            answer_run(create_run(store, name, SMALL, model.info), model)
            for name in ("older", "newer")
        )
        with serving(server=mock.url, model="mock-model", home=store.home) as url:
            yield SimpleNamespace(url=url, run=older, answering=answering)
