"""The Sequence page in Chromium, beside a page with only a slider and a line of text."""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Result
from tests.browser import chromium
from tests.browser.driving import APP, serving, slide

BARE = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))),
    *("--server.address", "localhost", "--browser.gatherUsageStats", "false"),
    # The app's own settings, so that the peer is not slowed by what the app has switched off.
    *("--runner.postScriptGC", "false", "--server.fileWatcherType", "none"),
)
GRAPH = "/sequence?graph=erdos_renyi&nodes=200&degree=10&seed=1"  # 1,000 edges
STARTS, MOVES = 5, 15

# What has to have changed: the bare page's text; our strip's regions and the description's.
BARE_STATE = """() => [document.querySelector('[data-testid="stText"]').textContent]"""
OUR_STATE = """() => [
    document.querySelector(".shapelayer path").getAttribute("d"),
    document.querySelector(".st-key-sentences [data-testid=stBidiComponentIsolated]")
        .shadowRoot.querySelector(".region").textContent,
]"""
# From the release of the mouse until the frame that shows every change has been painted.
STOPWATCH = """state => {
    const read = eval(state), before = read();
    window.repainted = new Promise(done => addEventListener("pointerup", ({timeStamp}) => {
        const look = () => read().every((now, place) => now !== before[place])
            ? setTimeout(() => done(performance.now() - timeStamp))
            : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""


def _new_page(browser: Browser) -> Page:
    return browser.new_context(viewport={"width": 1280, "height": 720}).new_page()


def cold_start(browser: Browser, command: tuple[str, ...], *drawn: str) -> list[float]:
    """Seconds from starting the server until each of these is on a new visitor's screen."""
    page, started, times = _new_page(browser), perf_counter(), []
    with serving(command) as url:
        page.goto(url, wait_until="commit")
        for selector in drawn:
            while not page.locator(selector).count():  # Playwright's own waits back off
                page.wait_for_timeout(20)
            times.append(perf_counter() - started)
    page.context.close()
    return times


def repaint(browser: Browser, command: tuple[str, ...], path: str, ready: str, state: str) -> float:
    page, times = _new_page(browser), []
    with serving(command) as url:
        page.goto(url + path)
        page.locator(ready).first.wait_for()
        for move in range(MOVES + 1):
            page.wait_for_timeout(700)
            page.evaluate(STOPWATCH, state)
            slide(page, "alpha", 0.2 + 0.4 * (move % 2) + 0.02 * move)
            times.append(page.evaluate("window.repainted"))
    page.context.close()
    return median(times[1:])


def measure() -> list[Result]:
    text, graph, strip = '[data-testid="stText"]', ".frame[data-lit]", ".barlayer .point"
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        starts = [
            (*cold_start(browser, BARE, text), *cold_start(browser, APP, graph, strip))
            for _ in range(STARTS)
        ]
        bare_move = repaint(browser, BARE, "/", text, BARE_STATE)
        our_move = repaint(browser, APP, GRAPH, strip, OUR_STATE)
    bare_start, to_graph, to_strip = map(median, zip(*starts, strict=True))
    peer, moved = "a bare page", "Slider release to repaint, 200 nodes and 1,000 edges"
    return [
        Result(moved, our_move, bare_move, "ms", peer, 2, "slowdown"),
        Result("Cold start to a drawn graph", to_graph, bare_start, "s", peer, 2, "slowdown"),
        Result("Cold start to the strip as well", to_strip, bare_start, "s", peer, 2, "slowdown"),
    ]
