"""With no network and no model on disk: the lesson, every page, and the downloads."""

import pytest
from playwright.sync_api import expect

from graphinsight_core.ui.lesson.steps import STEPS
from tests.browser.driving import button, cards, drag, go, network, serving, settle, strip, upload

pytestmark = pytest.mark.browser
# No text is squeezed into a column beside a control, and no label leaves its figure.
FITS = """() => {
    const all = selector => [...document.querySelectorAll(`[data-testid=stMain] :is(${selector})`)];
    const box = each => each.getBoundingClientRect();
    const isInside = each => box(each).right <= box(each.closest("svg")).right + 1;
    return all(".gi-title, .gi-remark").every(each => box(each).width > 150)
        && all(".main-svg text").every(isInside);
}"""


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("no models")))
        with serving() as url:
            yield url


def play(page, key):
    """Guesses, and drags each slider to its end. Gives the step's words."""
    step = page.locator(f"[data-step={key}] .gi-lesson")
    expect(step).to_be_visible()
    for guess in step.locator(".gi-guess").all():
        if key != "recap":
            expect(step.locator(".gi-explained")).to_be_hidden()
        guess.get_by_role("button").first.click()
        expect(guess.locator(".gi-marked")).to_contain_text("The answer: ")
    for slider in step.get_by_role("slider").all():
        before = step.locator(".gi-frame:visible").inner_html()
        slider.press("End")
        assert step.locator(".gi-frame:visible").inner_html() != before
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), key
    return " ".join(step.inner_text().split())


def test_the_page_and_its_one_file_teach_the_same(visit, offline, tmp_path):
    page, said = visit(offline), {}
    page.locator(".gi-sentences div", has_text="From node 0 to node 2 with").click()
    expect(page.locator("line.gi-lit")).to_have_attribute("data-edge", "1")
    for key in STEPS:
        said[key] = play(page, key)
        if key != "own":
            button(page, "Next").click()
    assert (
        "✗ You said “Nowhere: the facts are the same”. The answer: In the middle" in said["place"]
    )
    assert "Liu and others" in said["cause"]
    file = {"name": "mine.csv", "mimeType": "text/plain", "buffer": b"source,target\na,b\nb,c\n"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("mine.csv: 3 nodes")).to_be_visible()
    button(page, "Back").click()
    settle(page)
    go(page, "Graph")
    go(page, "Lesson")
    expect(page.locator(".gi-marked").first).to_contain_text("The answer: ")

    downloaded(page, tmp_path, "One file").set_viewport_size({"width": 390, "height": 800})
    assert (tmp_path / "graphinsight-lesson.html").stat().st_size < 10_000_000
    for key in STEPS:
        assert play(page, key) == said[key]
        if key != "own":
            button(page, "Next").click()


@pytest.mark.parametrize(
    ("link", "content"),
    [
        ("lesson?step=3", "Measuring the bias"),
        ("graph", "An invented road map takes 90 sentences"),
        ("sequence", "Measured: SmolLM2-360M-Instruct"),
        ("curve", "SmolLM2-360M-Instruct recalls the start and the end of a text"),
        ("curve?plot=By+length", "Length (edges)"),
        (
            "benchmark",
            "In reading, no method clearly beats Raw order; in retrieval, Calibrated",
        ),
        ("errors", "recorded on"),
    ],
)
def test_every_page_opens_on_real_content_and_fits_a_phone(visit, offline, link, content):
    page = visit(f"{offline}/{link}")
    expect(page.get_by_text(content).first).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(FITS)


def test_ask_opens_on_recorded_answers_and_says_when_there_is_none(visit, offline):
    page = visit(f"{offline}/ask")
    assert ["recorded on" in card["Model"] for card in cards(page)] == [True, True]
    assert [card["verdict"] for card in cards(page)] == ["✗ Wrong", "✓ Right"]
    drag(page, "alpha", 0.9)
    page.mouse.up()
    expect(page.get_by_text("No answer was recorded for this setting")).to_have_count(1)


def downloaded(page, tmp_path, label="HTML"):
    with page.expect_download() as download:
        button(page, label).click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.context.set_offline(True)
    page.goto(file.as_uri())
    return page


@pytest.mark.parametrize("name", ["ask", "errors"])
def test_answers_download_as_one_offline_file(visit, offline, tmp_path, name):
    page = visit(f"{offline}/{name}")
    replies, drawn = [card["reply"] for card in cards(page)], strip(page)["rows"]
    downloaded(page, tmp_path)
    assert all(reply in page.locator("body").inner_text() for reply in replies)
    assert strip(page)["rows"] == drawn
    assert network(page, "network => network.body.data.nodes.length") > 5


def test_a_downloaded_sequence_keeps_markup_as_text(visit, offline, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    page = visit(f"{offline}/sequence")
    upload(page, "<b>.csv", f"source,target\n{name},b\nb,c\n")
    page.get_by_test_id("stTopNavLink").filter(has_text="Sequence").click()
    drawn = strip(page)
    downloaded(page, tmp_path)
    assert strip(page) == drawn
    expect(page.locator(".sentence", has_text=name)).to_have_count(1)
    expect(page.locator("h1")).to_contain_text("<b>.csv")
    assert page.locator("img").count() == 0
