"""With no network and no model on disk: the tour, the lesson, every page, and the downloads."""

from itertools import groupby

import pytest
from playwright.sync_api import expect

from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import open_recording
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.lesson.steps import PATHS, STEPS
from tests.browser.driving import (
    button,
    cards,
    controls_in_sight,
    drag,
    go,
    network,
    serving,
    settle,
    strip,
    unfold,
    upload,
)

pytestmark = pytest.mark.browser
# No text is squeezed into a column beside a control, and no label leaves its figure.
FITS = """() => {
    const all = selector => [...document.querySelectorAll(`[data-testid=stMain] :is(${selector})`)];
    const box = each => each.getBoundingClientRect();
    const isInside = each => box(each).right <= box(each.closest("svg")).right + 1;
    return all(".gi-title, .gi-remark").every(each => box(each).width > 150)
        && all(".main-svg text").every(isInside);
}"""
PICTURE = ".gi-frame:visible, .gi-strip"


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("no models")))
        with serving() as url:
            yield url


def play(page, key):
    """Guesses, and moves each slider. Gives the step's words."""
    step = page.locator(f"[data-step={key}] .gi-lesson")
    expect(step).to_be_visible()
    for guess in step.locator(".gi-guess").all():
        if key != "recap":
            expect(step.locator(".gi-explained")).to_be_hidden()
        guess.get_by_role("button").first.click()
        expect(guess.locator(".gi-marked")).to_contain_text("The answer: ")
    for slider in step.get_by_role("slider").all():
        before = step.locator(PICTURE).inner_html()
        slider.press("PageUp")
        assert step.locator(PICTURE).inner_html() != before
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), key
    return " ".join(step.inner_text().split())


def test_the_page_and_its_one_file_teach_the_same(visit, offline, tmp_path):
    page, said = visit(f"{offline}/lesson?step=text"), {}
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
    page.get_by_role("link", name="Upload a log").click()
    expect(button(page, "Get an example log")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    go(page, "Lesson")
    button(page, "Back").click()
    settle(page)
    go(page, "Graph")
    go(page, "Lesson")
    expect(page.locator(".gi-marked").first).to_contain_text("The answer: ")

    downloaded(page, tmp_path, "Save as one file").set_viewport_size({"width": 390, "height": 800})
    page.get_by_label("Step", exact=True).select_option("text")
    assert (tmp_path / "graphinsight-lesson.html").stat().st_size < 10_000_000
    for key in STEPS:
        assert play(page, key) == said[key]
        if key != "own":
            button(page, "Next").click()


def tab_to(page, target):
    for _ in range(30):
        if target.evaluate("each => each === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard does not reach it")


def recorded(name, query="edges > 0"):
    return trial_table(open_recording(open_store(), name)).query(query)


def walk_the_tour(page):
    """By keyboard alone. Gives each step's words, as they are before anything is moved."""
    said = {}
    for name, title in PATHS["Five-minute tour"].items():
        key = name.removeprefix("tour-")
        step = page.locator(f"[data-step={key}] .gi-lesson")
        expect(page.locator("h1")).to_contain_text(title)
        expect(step.locator(".gi-explained")).to_be_attached()
        expect(step.get_by_role("button")).to_have_count(0)  # it asks for no guess
        said[key] = " ".join(step.inner_text().split())
        for slider in step.get_by_role("slider").all():
            tab_to(page, slider)
            expect(slider).not_to_have_accessible_name("")
            if key == "place":
                said["verdicts"] = list(move_the_fact(page, step))
            else:
                before = step.locator(PICTURE).inner_html()
                page.keyboard.press("PageUp")
                assert step.locator(PICTURE).inner_html() != before
        if key != "own":
            tab_to(page, button(page, "Next"))
            page.keyboard.press("Enter")
    return said


def move_the_fact(page, step):
    for stop in range(1, step.locator(".gi-frame").count() + 1):
        shown = step.locator(".gi-frame:visible")
        expect(shown.locator(".gi-answers :is(.gi-right, .gi-wrong)")).to_have_count(stop)
        yield shown.locator(".gi-verdict").text_content() == "✓ Right"
        page.keyboard.press("ArrowRight")


@pytest.mark.recordings
def test_the_tour_by_keyboard_in_the_app_and_in_the_one_file(visit, offline, tmp_path, store):
    page = visit(offline)
    said = walk_the_tour(page)
    assert walk_the_tour(downloaded(page, tmp_path, "Save as one file")) == said

    facts = recorded("lesson-sliding-fact").exact.to_numpy().reshape(10, -1)
    typical = min(facts, key=lambda fact: abs(fact - facts.mean(axis=0)).sum())
    assert said["verdicts"] == typical.astype(bool).tolist()
    assert [is_right for is_right, _ in groupby(said["verdicts"])] == [True, False, True]

    curve, micro = "recorded-curve-SmolLM2-360M-Instruct", "recorded-360M-micro"
    middle = "edges == 100 and 0.2 <= position < 0.8"
    for key, name, which in (
        ("place", curve, middle),
        ("place", curve, "edges == 100 and not 0.1 <= position < 0.9"),
        ("curve", curve, middle),
        ("curve", "recorded-curve-SmolLM3-3B-weight", "edges == 100"),
        ("retrieval", micro, "method == 'graphinsight'"),
        ("pieces", f"{curve}-reread", f"{middle} and method == 'raw'"),
        ("pieces", f"{curve}-reread", f"{middle} and method == 'reread'"),
        ("lookup", micro, "method == 'calibrated'"),
        ("lookup", "recorded-3B-micro", "method == 'lookup'"),
    ):
        answers = recorded(name, which).exact
        assert len(answers) >= 100 and f"{answers.mean():.0%} " in said[key], (key, name, which)


@pytest.mark.parametrize(
    ("link", "finding"),
    [
        ("", "A model loses a fact in the middle"),
        ("graph", "An invented road map becomes a text of 90 sentences"),
        ("sequence", "from 25.0% to 25.7% by reordering, and to 41.9% with retrieval"),
        ("ask", "wrong under Raw order, and right under GraphInsight"),
        ("curve", "recalls the start and the end of a text, and loses the middle"),
        ("benchmark", "Calibrated clearly beats Raw order, by having code look the facts up"),
        ("errors", "715 of 2,177 answers were wrong"),
    ],
)
def test_every_page_leads_with_its_finding_has_few_controls_and_fits_a_phone(
    visit, offline, link, finding
):
    page = visit(f"{offline}/{link}")
    expect(page.locator("h1")).to_contain_text(finding)
    expect(page.locator("h1")).to_be_in_viewport()
    page.locator(".gi-chart, .frame[data-lit], .main-svg").first.wait_for(state="attached")
    page.wait_for_load_state("networkidle")  # a control's own script may still be on its way
    settle(page)
    assert 3 < len(controls := controls_in_sight(page)) <= 14, controls
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(FITS)


def test_ask_opens_on_recorded_answers_and_says_when_there_is_none(visit, offline):
    page = visit(f"{offline}/ask")
    assert ["recorded on" in card["source"] for card in cards(page)] == [True, True]
    assert [card["verdict"] for card in cards(page)] == ["✗ Wrong", "✓ Right"]
    unfold(page, "Tune the head")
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
