"""The Sequence page in Chromium, beside a page with only a slider and a line of text."""

import os
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Result
from tests.browser import chromium
from tests.browser.driving import APP, serving

BARE = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))),
    *("--server.address", "localhost", "--browser.gatherUsageStats", "false"),
    # The app's own settings, so that the peer is not slowed by what the app has switched off.
    *("--runner.postScriptGC", "false", "--server.fileWatcherType", "none"),
)
GRAPH = "/sequence?graph=erdos_renyi&nodes=200&degree=10&seed=1"  # 1,000 edges
STARTS, MOVES = 5, 15

# What has to have changed on the screen.
BARE_TEXT = """() => [document.querySelector('[data-testid="stText"]').textContent]"""
OUR_VIEWS = """() => [
    document.querySelector(".gi-strip").innerHTML,
    document.querySelector(".st-key-sentences [data-testid=stBidiComponentIsolated]")
        .shadowRoot.querySelector(".region").textContent,
]"""
OUR_FIGURES = """() => [document.querySelector(".st-key-alpha_caption").textContent]"""
# The views follow a drag, so from a release there would be nothing left to time. Instead the track
# is clicked, and the clock runs from the press until a frame with every change has been painted.
STOPWATCH = """states => {
    const reads = states.map(eval), befores = reads.map(read => read());
    window.repainted = new Promise((done, fail) => addEventListener("pointerdown", event => {
        setTimeout(() => fail(new Error("no repaint")), 10000);
        Promise.all(reads.map((read, number) => new Promise(painted => {
            // Each frame resizes a probe, whose observer is the last code to run before the paint.
            const probe = document.documentElement.appendChild(document.createElement("div"));
            probe.style.cssText = "position: fixed; height: 1px; width: 1px";
            const again = () => requestAnimationFrame(() => probe.style.width =
                probe.style.width == "1px" ? "2px" : "1px");
            new ResizeObserver((_, observer) => {
                if (read().some((now, place) => now === befores[number][place])) return again();
                observer.disconnect();
                const {port1, port2} = new MessageChannel();
                port1.onmessage = () => painted(performance.now() - event.timeStamp);
                port2.postMessage(null);
            }).observe(probe);
        }))).then(done);
    }, {once: true, capture: true}));
}"""


def _new_page(browser: Browser) -> Page:
    return browser.new_context(viewport={"width": 1280, "height": 720}).new_page()


def cold_start(browser: Browser, command: tuple[str, ...], path: str, *drawn: str) -> list[float]:
    """Seconds from starting the server until each of these is on a new visitor's screen."""
    page, started, times = _new_page(browser), perf_counter(), []
    with serving(command) as url:
        page.goto(url + path, wait_until="commit")
        for selector in drawn:
            while not page.locator(selector).count():  # Playwright's own waits back off
                page.wait_for_timeout(20)
            times.append(perf_counter() - started)
    page.context.close()
    return times


def repaint(
    browser: Browser, command: tuple[str, ...], path: str, ready: str, *states: str
) -> list[float]:
    """Milliseconds from a slider's move until each of these states has changed."""
    page, times = _new_page(browser), []
    with serving(command) as url:
        page.goto(url + path)
        page.locator(ready).first.wait_for()
        box = page.locator(".st-key-alpha [data-orientation]").last.bounding_box()
        assert box
        for move in range(MOVES + 1):
            share = 0.15 + 0.5 * (move % 2) + 0.02 * move
            page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            page.wait_for_timeout(700)
            page.evaluate(STOPWATCH, list(states))
            page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            times.append(page.evaluate("window.repainted"))
    page.context.close()
    return [median(column) for column in zip(*times[1:], strict=True)]


def measure() -> list[Result]:
    text, graph, strip = '[data-testid="stText"]', ".frame[data-lit]", ".gi-strip path"
    # A user's second start finds compiled modules, as the peer's libraries always do.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        starts = [
            (
                *cold_start(browser, BARE, "/", text),
                *cold_start(browser, APP, "/sequence", graph, strip),
            )
            for _ in range(STARTS)
        ]
        (bare_move,) = repaint(browser, BARE, "/", text, BARE_TEXT)
        views, figures = repaint(browser, APP, GRAPH, strip, OUR_VIEWS, OUR_FIGURES)
    bare_start, to_graph, to_strip = map(median, zip(*starts, strict=True))
    print(f"On a cold start, the strip is there too after {to_strip:.2f} s.")
    peer, moved = "a bare page", "A slider on 200 nodes and 1,000 edges"
    return [
        Result(f"{moved}, to the strip and text", views, bare_move, "ms", peer, 2, "slowdown"),
        Result(f"{moved}, to its caption", figures, bare_move, "ms", peer, 2, "slowdown"),
        Result("Cold start to a drawn graph", to_graph, bare_start, "s", peer, 2, "slowdown"),
    ]
