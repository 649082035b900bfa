"""With no network and no model on disk: the lesson, every page, and the downloads."""

import pytest
from playwright.sync_api import expect

from graphinsight_core.ui.lesson.steps import STEPS
from tests.browser.driving import button, cards, drag, network, serving, settle, strip, upload

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("no models")))
        with serving() as url:
            yield url


def press(page, slider, key):
    page.locator(f".st-key-{slider} input").press(key)
    settle(page)


def test_the_whole_lesson(visit, offline):
    def on_to(step):
        button(page, "Next").click()
        expect(page.locator(".gi-lesson-title")).to_have_text(STEPS[step - 1].title)
        settle(page)
        assert f"step={step}" in page.url

    page = visit(offline)
    assert "/lesson" in page.url
    page.locator(".sentence", has_text="From node 0 to node 2 with").click()
    settle(page)
    expect(page.locator(".sentence.lit")).to_contain_text("From node 0 to node 2 with")
    assert network(page, "n => n.body.data.edges.get().filter(e => e.width > 3).length") == 1

    on_to(2)
    expect(page.locator(".gi-verdict")).to_have_count(0)  # not before a guess
    page.get_by_text("Anywhere").click()
    expect(page.locator(".gi-verdict")).to_contain_text("Right")
    for _ in range(4):
        press(page, "lesson_place", "ArrowRight")
    expect(page.locator(".gi-verdict")).to_contain_text("Wrong")
    expect(page.get_by_text("A picked fact")).to_contain_text("SmolLM2-360M")

    on_to(3)
    expect(page.locator(".legendtext", has_text="SmolLM2")).to_have_count(2)

    on_to(4)
    expect(button(page, "Show the raw order")).to_be_visible()
    places = "bars => bars.map(bar => bar.style.left)"
    before = page.locator(".stage .bar").evaluate_all(places)
    press(page, "lesson_beta", "End")
    assert page.locator(".stage .bar").evaluate_all(places) != before

    on_to(5)
    expect(page.locator(".gi-entering")).to_have_count(0)
    for _ in range(5):
        press(page, "lesson_gamma", "ArrowRight")
    expect(page.locator(".gi-entering")).to_have_count(7)

    on_to(6)
    page.get_by_text("Combine", exact=True).click()
    expect(page.locator(".gi-verdict")).to_contain_text("Right")

    on_to(7)
    expect(page.locator(".gi-verdict")).to_have_text(["✓ Right", "✗ Wrong"])

    on_to(8)
    file = {"name": "mine.csv", "mimeType": "text/plain", "buffer": b"source,target\na,b\nb,c\n"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("mine.csv: 3 nodes")).to_be_visible()
    button(page, "Back").click()
    expect(page.locator(".gi-lesson-title")).to_have_text(STEPS[6].title)


@pytest.mark.parametrize(
    ("link", "content"),
    [
        ("lesson?step=3", "Position matters"),
        ("graph", "Karate club"),
        ("sequence", "Measured: SmolLM2-360M-Instruct"),
        ("curve?plot=By+length", "Length (edges)"),
        ("benchmark", "more than noise"),
        ("errors", "recorded on"),
    ],
)
def test_every_page_opens_on_real_content(visit, offline, link, content):
    expect(visit(f"{offline}/{link}").get_by_text(content).first).to_be_visible()


def test_ask_opens_on_recorded_answers_and_says_when_there_is_none(visit, offline):
    page = visit(f"{offline}/ask")
    assert ["recorded on" in card["Model"] for card in cards(page)] == [True, True]
    drag(page, "alpha", 0.9)
    page.mouse.up()
    expect(page.get_by_text("No answer was recorded for this setting")).to_have_count(1)


def downloaded(page, tmp_path):
    with page.expect_download() as download:
        button(page, "HTML").click()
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
