"""The address is the view: after any actions, after Back, and in a download."""

import os
import random
import re
from difflib import unified_diff

import pytest
from playwright.sync_api import expect

from graphinsight_core import describe
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.store.remarks import set_remark
from graphinsight_core.store.runs import list_runs
from graphinsight_core.store.table import trial_table
from graphinsight_core.ui.shared.navigation import PAGES
from tests.browser.driving import (
    button,
    choose,
    click_bar,
    click_node,
    go,
    load,
    network,
    point_at_bar,
    serving,
    settle,
    slide,
    start_batch,
    strip,
)
from tests.small_runs import exported

pytestmark = pytest.mark.browser
# Each action costs a page load, so unless seeds are given the walk is a short one.
SEEDS = os.environ.get("GRAPHINSIGHT_TEST_SEEDS", "").split()
PAGES_WALKED, ACTIONS_A_PAGE = (len(PAGES), 4) if SEEDS else (3, 1)
DRAWINGS = """() => [...document.querySelectorAll(".gi-strip")].map(strip => strip.innerHTML)"""


@pytest.fixture(scope="module")
def app(mock):
    """The model is named, since a tab would otherwise learn its name only on asking it."""
    with serving(server=mock.url, model="mock-model") as url:
        yield url


def view(page):
    """All that a screen reader would get, and what the drawings hold."""
    page.mouse.move(0, 0)
    parts = page.locator("[data-testid=stMain], [data-testid=stSidebarUserContent]").all()
    lines = "\n".join(part.aria_snapshot() for part in parts).splitlines()
    lines = [line for line in lines if "No word from the server" not in line]  # it counts seconds
    lit = [frame.get_attribute("data-lit") for frame in page.locator(".frame[data-lit]").all()]
    sentences = page.locator(".sentence.lit, .stored .sentence").all_text_contents()
    return [*lines, str(page.evaluate(DRAWINGS)), *lit, *sentences]


def assert_same(page, other):
    for _ in range(40):  # drawings may still be on their way
        if (one := view(page)) == (two := view(other)):
            break
        page.wait_for_timeout(250)
    assert one == two, "\n".join(unified_diff(one, two))
    assert page.url == other.url


def click_any(page, rng, selector):
    if found := page.locator(selector).filter(visible=True).all():
        rng.choice(found).click()
    return bool(found)


def choose_any(page, rng):
    boxes = "[data-testid=stSelectbox] input, [data-testid=stMultiSelect] input"
    boxes = f":is({boxes}):not(:is([data-testid=stForm], [data-testid=stExpander]) *)"  # drafts
    if opened := click_any(page, rng, boxes):
        page.wait_for_timeout(300)
        click_any(page, rng, "[role=option]:nth-child(-n + 6)")
        page.keyboard.press("Escape")
    return opened


def press_any(page, rng):
    named = re.compile(
        "^(Next|Previous|Back|Clear|Ask about it|Ask mock-model)$|Random|Reset|these ends"
    )
    buttons = page.get_by_role("button", name=named, disabled=False).filter(visible=True).all()
    buttons += page.locator("[class*=st-key-example_] button").filter(visible=True).all()
    return bool(buttons) and not rng.choice(buttons).click()


def move_slider(page, rng):
    if has_sliders := page.locator("[class*=st-key-alpha] [data-testid=stSlider]:visible").count():
        slide(page, rng.choice(["alpha", "beta", "gamma"]), rng.random())
    return has_sliders


def click_drawing(page, rng):
    if page.locator(".canvas canvas").count() and rng.random() < 0.6:
        names = network(page, "network => network.body.data.nodes.get().map(node => node.title)")
        click_node(page, rng.choice(names).split(": ")[0])
        return True
    return click_any(page, rng, ".legend button, .sentence")


def pick_tab(page, rng):
    return click_any(page, rng, "[role=tab][aria-selected=false]")


def pick_pill(page, rng):
    return click_any(page, rng, "[data-testid=stButtonGroup] button[aria-checked=false]")


def go_back(page, rng):
    return rng.random() < 0.5 and page.evaluate("history.length") > 3 and not page.go_back()


ACTIONS = (choose_any, press_any, move_slider, click_drawing, pick_tab, pick_pill, go_back)


@pytest.mark.parametrize("seed", SEEDS or ["1"])
def test_after_any_action_a_new_tab_at_the_same_address_shows_the_same(visit, app, seed):
    rng, page = random.Random(seed), visit(f"{app}/sequence")
    fresh = visit(page.url, beside=page)

    def check(action):
        settle(page)
        expect(button(page, "Stop")).to_have_count(0)
        print(action, "→", page.url)  # shown if the test fails
        load(fresh, page.url)
        assert_same(page, fresh)

    for name in rng.sample(PAGES, len(PAGES))[:PAGES_WALKED]:
        go(page, name)
        check("menu")
        for _ in range(ACTIONS_A_PAGE):
            check(
                next(each for each in rng.sample(ACTIONS, len(ACTIONS)) if each(page, rng)).__name__
            )


def stored(store):
    """Every run with its notes, tags and verdicts, and whether a choice of model was saved."""
    runs = {run.name: exported(run).getvalue() for run in list_runs(store)}
    return runs, (store.home / "model.json").exists()


@pytest.mark.parametrize("seed", SEEDS or ["1"])
def test_looking_around_during_a_batch_changes_nothing(visit, busy_app, seed):
    store, rng = busy_app.run.store, random.Random(seed)
    for run in list_runs(store):
        for case in trial_table(run).index:
            set_remark(run, case, note=f"note {case}", tag=run.name)
    looks = [each for each in ACTIONS if each is not press_any]  # that one also asks the model
    with start_batch(visit(f"{busy_app.url}/errors?run=older"), busy_app):
        before = stored(store)
        page = visit(f"{busy_app.url}/errors?run=older&only_method=raw")
        second = visit(beside=page)

        def check(action):
            settle(page)
            link = page.url
            print(action, "→", link)  # shown if the test fails
            load(second, link)
            assert_same(page, second)
            assert page.url == link
            assert stored(store) == before

        check("cold link")
        button(page, "Next").click()
        check("next")
        for _ in range(2 * ACTIONS_A_PAGE):
            check(next(each for each in rng.sample(looks, len(looks)) if each(page, rng)).__name__)
        go(page, "Benchmark")
        page.go_back()
        check("back")


def test_back_undoes_one_action_at_a_time_and_then_leaves(visit, app):
    page = visit(f"{app}/?graph=paper")
    seen = [page.url]
    for act in (
        lambda: click_node(page, "12"),
        lambda: slide(page, "alpha", 0.5),
        lambda: go(page, "Errors"),
        lambda: button(page, "Next").click(),
    ):
        act()
        settle(page)
        seen.append(page.url)
    assert len(set(seen)) == 5
    for url in reversed(seen[:-1]):
        page.go_back()
        settle(page)
        assert page.url == url
    assert page.locator(".sentence.lit").count() == 0
    expect(page.locator("[class*=st-key-alpha] [data-testid=stSlider]")).to_contain_text("4.5%")
    page.go_forward()
    expect(page.locator(".sentence.lit")).to_have_count(6)
    for _ in range(4):  # opening the link may have left two entries, but neither holds on
        if page.url != "about:blank":
            page.go_back()
            page.wait_for_timeout(1000)
    assert page.url == "about:blank"


def test_another_measure_leaves_no_stale_sentence(visit, app):
    page = visit(f"{app}/sequence")
    button(page, "More settings").click()
    choose(page, "Importance", "Degree")
    written = describe(example_graph("roads"), measure="degree").text.splitlines()[1:]
    expect(page.locator(".sentence")).to_have_text(written)


def test_a_bars_tooltip_and_its_click_name_the_same_sentence(visit, app):
    page = visit(f"{app}/sequence?graph=les_miserables")
    for row, position in ((2, 100.49), (2, 130.51)):
        point_at_bar(page, row, position)
        told = page.locator(".hovertext").inner_text()
        page.mouse.down()
        page.mouse.up()
        expect(page.locator(".sentence.lit")).to_have_text(told)
        settle(page)


def downloaded(page, file):
    with page.expect_download() as download:
        button(page, "HTML").click()
    download.value.save_as(file)
    page.goto(file.as_uri())
    page.locator(".gi-strip path").first.wait_for(state="attached")


def test_clicks_work_in_a_download(visit, app, tmp_path):
    page = visit(f"{app}/sequence?graph=karate")
    downloaded(page, tmp_path / "sequence.html")

    def lit(count):
        expect(page.locator(".sentence.lit")).to_have_count(count)
        expect(page.locator(".frame[data-lit]")).to_have_attribute("data-lit", str(count))
        assert [*map(len, strip(page)["marks"])] == [count, count]

    page.locator(".legend button", has_text="33").click()
    lit(17)
    page.locator(".sentence").nth(3).click()
    lit(1)
    spot = network(page, "network => network.canvasToDOM(network.getPosition(2))")
    page.locator(".canvas").click(position=spot)
    lit(10)
    for count in (1, 0):
        click_bar(page, 1, 40)
        lit(count)


def test_clicks_light_another_encoding_in_a_download(visit, app, tmp_path):
    page = visit(f"{app}/sequence?graph=karate&encoding=json&pick=edge-0")
    downloaded(page, tmp_path / "sequence.html")
    for count in (17, 1):  # the second click brings back the selection that was saved
        page.locator(".legend button", has_text="33").click()
        expect(page.locator(".gi-lit")).to_have_count(count)
        expect(page.locator(".gi-lit").first).to_be_in_viewport()


def test_a_cases_download_has_the_note_that_was_just_written(visit, app, tmp_path):
    page = visit(f"{app}/errors?run=recorded-360M-micro&case=46&notes=1")
    assert "case=46" in page.url
    page.get_by_role("textbox", name="Note").fill("worth <b>a</b> look")
    downloaded(page, tmp_path / "case.html")
    expect(page.get_by_text("worth <b>a</b> look")).to_be_visible()
