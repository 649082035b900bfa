"""The linked views, links, and text that must stay text."""

import csv
import io
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    ask,
    button,
    cards,
    choose,
    click_bar,
    click_node,
    drag,
    go,
    network,
    point_at_bar,
    serving,
    settle,
    slide,
    start_run,
    strip,
    unfold,
    upload,
    why_wrong,
)

pytestmark = pytest.mark.browser

DRAWN = "network => [network.body.data.nodes.get(), network.body.data.edges.get()]"
MARKUP = [
    "<img src=x onerror=alert(1)>",
    "**bold** _it_ `x`",
    "[link](javascript:alert(1))",
    "![pic](/missing.png) :smile:",
    '<a href="/x">$x^2$ :red[hot]</a>',
]


def lit_everywhere(page):
    edges = network(page, DRAWN)[1]
    in_network = sum(edge["width"] == 4 for edge in edges)
    return in_network, len(strip(page)["marks"][1]), page.locator(".sentence.lit").count()


def test_a_selection_in_one_view_lights_the_others(visit, app):
    page = visit(f"{app}/sequence?graph=karate")
    click_node(page, "2")
    assert lit_everywhere(page) == (10, 10, 10)
    page.locator(".legend button", has_text="33").click()
    settle(page)
    assert lit_everywhere(page) == (17, 17, 17)
    page.locator(".sentence", has_text="From node 33 to node 9 ").click()
    settle(page)
    assert lit_everywhere(page) == (1, 1, 1)
    click_bar(page, row=1, position=1)
    expect(page.locator(".sentence.lit")).to_have_text("From node 0 to node 1 with weight 4;")
    button(page, "Clear").click()
    settle(page)
    assert lit_everywhere(page) == (0, 0, 0)


@pytest.mark.parametrize("graph", ["les_miserables", "cliques&directed=1&parallel_edges=9"])
def test_what_a_drag_previews_is_what_the_server_then_says(visit, app, graph):
    def shown():
        stored = page.locator(".stored .sentence").count()
        texts = page.locator(".region, .sentence, .gi-caption").all_text_contents()
        return strip(page), texts, stored

    page = visit(f"{app}/sequence?graph={graph}")
    page.locator(".legend button").nth(2).click()
    settle(page)
    for name, share in [("alpha", 0.7), ("gamma", 0.3), ("beta", 0), ("beta", 1), ("alpha", 1)]:
        before, address = shown(), page.url
        drag(page, name, share)
        page.wait_for_timeout(200)
        preview = shown()
        assert page.url == address  # the server has not been asked yet
        page.mouse.up()
        expect(page).not_to_have_url(address)
        settle(page)
        assert before != preview == shown()


def test_a_link_and_a_page_change_keep_the_graph_and_the_settings(visit, app, mock):
    page = visit(f"{app}/?graph=communities&nodes=30&seed=5&self_loops=2&beta=20")
    slide(page, "alpha", 0.5)
    settle(page)
    drawn, calls = strip(page), len(mock.chats)
    assert drawn["regions"][0] > 10
    for name in ("Ask", "Graph", "Sequence"):
        go(page, name)
    assert strip(page) == drawn
    assert strip(visit(page.url)) == drawn
    assert len(mock.chats) == calls


def test_a_link_to_a_page_can_be_a_new_servers_first_request(visit, mock):
    with serving(server=mock.url) as url:
        page = visit(f"{url}/ask?graph=paper&gamma=30")
        expect(page.get_by_text("Not asked yet")).to_have_count(2)
        ask(page)
        go(page, "Sequence")
        assert len(strip(page)["rows"][0]) == 42
        assert "gamma=30" in page.url


def test_missed_and_invented_nodes_are_drawn(visit, app, mock):
    mock.reply = lambda messages: "5, 20, 99]"
    page = visit(f"{app}/ask?graph=karate")
    choose(page, "Ask another question", "Neighbours (one step)")
    click_node(page, "16")
    ask(page)
    assert [(card["Missed"], card["Invented"]) for card in cards(page)] == [("[6]", "[20, 99]")] * 2
    marked = {n["label"]: n["shape"] for n in network(page, DRAWN)[0] if n["shape"] != "dot"}
    assert marked == {"6": "diamond", "20": "square", "99": "square"}


def test_a_reply_streams_and_can_be_stopped_from_another_page_and_back(visit, app, mock):
    mock.reply = lambda messages: "Hmm and so on"
    mock.fail("stall")
    page = visit(f"{app}/ask")
    button(page, "Ask the server").click()
    expect(page.locator(".gi-reply")).to_contain_text("Hmm")
    go(page, "Sequence")
    assert len(strip(page)["rows"]) == 2
    page.get_by_test_id("stTopNavLink").filter(has_text="Ask").click()
    button(page, "Stop").click()
    expect(page.locator(".gi-verdict")).to_have_text(["Stopped", "Stopped"])


def test_an_upload_is_not_shown_to_another_visitor(visit, app):
    page = visit(f"{app}/sequence")
    upload(page, "secret.csv", "source,target\nhidden,names\n")
    expect(page.get_by_text("secret.csv").first).to_be_visible()
    other = visit(page.url)
    expect(other.get_by_text("which a link does not carry")).to_be_visible()
    assert "secret" not in page.url + other.locator("body").inner_text()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def assert_plain(page, *texts):
    for text in texts:
        expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()
    made = "img, a[href^='javascript'], a[href='/x'], a[*|href='/x'], .katex, em"
    assert page.get_by_test_id("stMain").locator(made).count() == 0
    assert page.get_by_test_id("stSidebarUserContent").locator(made).count() == 0
    assert "😄" not in page.locator("body").inner_text()


def test_names_and_replies_made_of_markup_stay_text_on_every_page(visit, app, mock):
    hub, *others = MARKUP
    mock.reply = lambda messages: ", ".join(MARKUP[:3]) + "]"
    page = visit(f"{app}/sequence")
    upload(page, "bad.csv", as_csv([("source", "target", "weight"), ("a", "b", others[2])]))
    assert_plain(page, "![pic]")
    rows = [("source", "target", others[0]), *((hub, other, 1) for other in others)]
    upload(page, "<img src=y>_it_.csv", as_csv(rows))
    assert_plain(page, hub, others[0], "<img src=y>_it_.csv")

    go(page, "Sequence")
    click_node(page, hub)
    assert_plain(page, f"Node {hub} has 4 edges", *others)
    assert {node["title"].split(": PageRank")[0] for node in network(page, DRAWN)[0]} == {*MARKUP}
    point_at_bar(page, row=2, position=4)
    expect(page.locator(".hovertext")).to_contain_text(f"From node {hub} to node {others[-1]}")

    button(page, "Ask about it").click()
    page.wait_for_url("**/ask*")
    settle(page)
    choose(page, "Ask another question", "Neighbours (one step)")
    ask(page)
    page.get_by_text("the exact prompt").first.click()
    settle(page)
    assert_plain(page, *MARKUP)
    assert cards(page)[0]["Invented"] == f"[{hub}]"

    def on_my_graph(form):
        form.get_by_text("Ablation", exact=True).click()  # it asks for neighbours
        settle(page)
        form.get_by_text("My current graph").click()
        settle(page)
        form.get_by_role("textbox", name="Name").fill(others[2])
        page.keyboard.press("Enter")

    start_run(page, on_my_graph)
    button(page, "Details").click()
    assert_plain(page, "Own graphs")
    page.keyboard.press("Escape")
    go(page, "Errors")
    unfold(page, "Filters")
    choose(page, "Task", "Neighbours")
    page.keyboard.press("Escape")
    assert hub in why_wrong(page)
    unfold(page, "Your own grade")
    page.get_by_role("textbox", name="Tag").fill(others[2])
    page.keyboard.press("Enter")
    settle(page)
    assert_plain(page, *MARKUP[:3], "<img src=y>_it_.csv")


def test_the_editor_works_from_the_keyboard(visit, app):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        settle(page)
        return parse_qs(urlsplit(page.url).query).get("edit")

    page = visit(f"{app}/ask?graph=paper&task=degree&about=0&editing=1")
    page.get_by_role("listbox", name="sentences").focus()
    assert press("ArrowDown", " ", "End", "ArrowUp", " ") == ["move-1-40"]
    assert press("f")[1:] == ["flip-1"]
    expect(page.locator(".row").nth(40)).to_contain_text("From node 2 to node 0")
    assert press("Delete")[2:] == ["remove-1"]
    expect(page.locator(".gi-entry").first).to_contain_text("Truth: 5.")
    assert len(press("z")) == 2
    expect(page.locator(".gi-entry").first).to_contain_text("Truth: 6.")


COVERED = """button => {
    button.scrollIntoView({block: "center"});
    const {left, top, width, height} = button.getBoundingClientRect();
    const at = share => document.elementFromPoint(left + width / 2, top + height * share);
    const others = [0.1, 0.5, 0.9].map(at).filter(found => !button.contains(found));
    return others.map(found => found.outerHTML.slice(0, 150));
}"""


@pytest.mark.parametrize("link", ["benchmark?view=Cost", "curve"])
def test_nothing_covers_a_button_that_saves_a_figure_or_a_table(visit, app, link):
    page = visit(f"{app}/{link}")
    page.locator(".js-plotly-plot").first.wait_for()
    buttons = page.locator("[class*=st-key-save_] button").filter(visible=True).all()
    assert buttons
    assert [found for each in buttons for found in each.evaluate(COVERED)] == []
