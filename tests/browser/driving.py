"""Serving the app, and working its pages as a person would."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from urllib.request import urlopen

from playwright.sync_api import expect

APP = (sys.executable, "-m", "graphinsight_core")
MODEL_PATIENCE = 600_000  # ms; the first question may have to download the model


@contextmanager
def serving(command=APP, **settings):
    """Yields the address of a new server, which works outside the checkout with its own store."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        environment = {f"GRAPHINSIGHT_{k.upper()}": str(v) for k, v in settings.items()}
        server = subprocess.Popen(
            [*command, "--server.port", str(port), "--server.headless", "true"],
            cwd=folder,
            env=os.environ | {"GRAPHINSIGHT_HOME": folder} | environment,
            stdout=subprocess.DEVNULL,
        )
        try:
            _wait_for(server, port)
            yield f"http://localhost:{port}"
        finally:
            server.kill()
            server.wait()


def _wait_for(server, port):
    for _ in range(6000):
        assert server.poll() is None, "the server ended by itself"
        try:
            with urlopen(f"http://localhost:{port}/_stcore/health"):
                return
        except OSError:
            time.sleep(0.02)
    raise TimeoutError("the server did not start")


def settle(page):
    """Wait until the rerun that the last action began has been drawn."""
    page.wait_for_timeout(400)
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    expect(page.get_by_test_id("stException")).to_have_count(0)


def load(page, url):
    page.goto(url)
    page.locator(".gi-title, .gi-lesson").first.wait_for()
    settle(page)


def go(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    page.wait_for_url(f"**/{name.lower()}*")
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True).first


def upload(page, name, text):
    go(page, "Graph")
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    page.wait_for_timeout(600)
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def write(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


@contextmanager
def start_batch(page, app):
    """Starts "Why wrong?" on the open run's wrong answers, and keeps it under way."""
    app.answering.clear()
    page.get_by_role("tab", name="Verdicts").click()
    page.locator(".st-key-why_selection button").filter(visible=True).click()
    expect(button(page, "Stop")).to_be_visible()
    try:
        yield
    finally:
        app.answering.set()
        expect(button(page, "Stop")).to_have_count(0, timeout=MODEL_PATIENCE)


def slide(page, name, share):
    drag(page, name, share)
    page.mouse.up()


def drag(page, name, share):
    """Drag a slider's handle to a share of its track, and keep hold of it."""
    track = page.locator(f"[class*=st-key-{name}] [data-testid=stSlider] [data-orientation]").last
    handle = page.locator(f"[class*=st-key-{name}] [data-testid=stSliderThumbValue]").locator("..")
    box = track.bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)


def network(page, script, argument=None):
    """Evaluate a function of the drawn vis network and an argument."""
    page.locator(".canvas canvas").first.wait_for()
    call = f"(canvas, argument) => ({script})(canvas.network, argument)"
    return page.locator(".canvas").first.evaluate(call, argument)


def click_node(page, name):
    spot = network(
        page,
        """(network, name) => network.canvasToDOM(network.getPosition(
            network.body.data.nodes.get().find(node => node.title.startsWith(name + ": ")).id))""",
        name,
    )
    page.locator(".canvas").first.click(position=spot)
    settle(page)


def strip(page):
    """What the strip draws: each row's edges, the regions' sizes, its paths, each row's marks."""
    page.locator(".gi-strip path").first.wait_for(state="attached")
    return page.locator(".gi-strip:visible").first.evaluate(
        """strip => ({
            rows: strip.rows.map(row => row.edges),
            regions: strip.sizes,
            paths: [...strip.querySelectorAll("path")].map(path => path.outerHTML),
            marks: [...strip.querySelectorAll("svg")].slice(1).map(row =>
                row.querySelector(".gi-marks")?.getAttribute("d").split("M").slice(1) ?? []),
        })"""
    )


def point_at_bar(page, row, position):
    """Move the mouse onto a sentence's bar. Rows and positions count from 1."""
    total, bars = sum(strip(page)["regions"]), page.locator(".gi-strip svg").nth(row)
    box = bars.bounding_box()
    bars.hover(position={"x": box["width"] * (position - 0.5) / total, "y": box["height"] / 2})


def click_bar(page, row, position):
    point_at_bar(page, row, position)
    page.mouse.down()
    page.mouse.up()


def unfold(page, label):
    """Opens what is folded away under this label, if it is not open yet."""
    heading = page.locator("summary", has_text=label).first
    if not heading.evaluate("summary => summary.parentNode.open"):
        heading.click()
        settle(page)


def ask(page, answers=2):
    page.locator(".st-key-ask button").filter(visible=True).click()
    page.wait_for_timeout(500)
    done = page.locator(".gi-source")
    expect(page.get_by_text("Not asked yet")).to_have_count(0)
    expect(done).to_have_count(answers, timeout=MODEL_PATIENCE)
    expect(page.locator(".st-key-ask").first).to_be_visible(timeout=MODEL_PATIENCE)
    settle(page)


def cards(page):
    """Each answer card, as its heading and its facts."""
    return page.locator(".gi-heading").evaluate_all(
        """headings => headings.map(heading => {
            const card = heading.closest('[data-testid="stColumn"]');
            const facts = [...card.querySelectorAll("dt")].map(
                name => [name.textContent, name.nextSibling.textContent]);
            const [method, verdict] = [...heading.children].map(part => part.textContent);
            const reply = card.querySelector(".gi-quote")?.textContent;
            const source = card.querySelector(".gi-source")?.textContent;
            return {method, verdict, reply, source, ...Object.fromEntries(facts)};
        })"""
    )


def start_run(page, fill_in):
    """Starts a run from the Benchmark page's form, and waits until it has ended."""
    go(page, "Benchmark")
    button(page, "New run").click()
    form = page.get_by_role("dialog")
    form.get_by_role("button", name="Start").first.wait_for()
    fill_in(form)
    settle(page)
    button(form, "Start").click()
    expect(form).to_have_count(0)
    # The recording that the page opened on stays until the page is redrawn.
    picker = page.get_by_role("combobox", name="Run")
    expect(picker).not_to_have_value(re.compile("^recorded-"), timeout=MODEL_PATIENCE)
    settle(page)
    page.get_by_role("combobox", name="Show").wait_for(timeout=MODEL_PATIENCE)
    expect(page.get_by_role("progressbar")).to_have_count(0, timeout=MODEL_PATIENCE)
    settle(page)


def why_wrong(page):
    """The diagnosis of the open case, as text."""
    button(page, "Why wrong?").click()
    page.locator(".gi-diagnosis").wait_for(timeout=MODEL_PATIENCE)
    settle(page)
    return page.locator(".gi-diagnosis").text_content()


# Whatever can be pressed or typed in, help icons and a menu's own arrow included.
CONTROLS = """button, input, select, textarea, summary, a[href], [role=tab], [role=slider]"""
IN_SIGHT = """controls => controls.filter(control => {
    const {top, bottom, width} = control.getBoundingClientRect();
    const isInMenu = control.closest("header, [data-testid=stSidebarHeader]");
    const isShown = control.checkVisibility({visibilityProperty: true, opacityProperty: true});
    return isShown && !isInMenu && width > 0 && top < innerHeight && bottom > 0;
}).map(control => control.ariaLabel || control.innerText || control.type)"""


def controls_in_sight(page):
    """The names of the controls on the first screen, but for the menu."""
    return page.locator(CONTROLS).evaluate_all(IN_SIGHT)
