"""From a file of triples and a table of questions to a wrong answer's facts."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, cards, choose, go, network, settle, start_run, upload
from tests.readers.helpers import graphrag_index

pytestmark = pytest.mark.browser
LABELLED = Path(__file__).parent.parent / "fixtures" / "labelled"
QUESTIONS = """question,answer
What is it that the otter eats?,perch
What is it that the perch eats?,mayfly
What is it that the heron eats?,perch
What is it that the mayfly eats?,algae
Where is it that the heron nests in?,willow
Who lives in the river?,"otter, perch"
Who eats perch?,"otter, heron"
Does the heron eat algae?,no
How many things does the otter eat?,1
What does the willow do to the river?,shades
"""


def test_triples_ten_questions_two_encodings_and_a_wrong_answers_facts(visit, app, mock):
    def my_questions_in_two_encodings(form):
        form.get_by_text("My own questions").click()
        file = {"name": "quiz.csv", "mimeType": "text/csv", "buffer": QUESTIONS.encode()}
        form.locator("input[type=file]").set_input_files(file)
        expect(form).to_contain_text("10 questions, 20 trials")
        expect(form.get_by_test_id("stDataFrame")).to_contain_text("1 edge, suggested")
        for encoding in ("Triples", "Turtle"):
            choose(page, "Encodings", encoding)
            page.keyboard.press("Tab")
        expect(form).to_contain_text("10 questions, 40 trials")

    mock.reply = lambda messages: "willow"
    page = visit(f"{app}/graph")
    upload(page, "river.csv", (LABELLED / "head_tail.csv").read_text())
    expect(page.get_by_text("eats, lives_in, nests_in, shades")).to_be_visible()
    start_run(page, my_questions_in_two_encodings)
    choose(page, "Show", "Which method is better?")
    expect(page.get_by_text("for each order in each encoding")).to_be_visible()
    go(page, "Errors")
    (card,) = cards(page)
    assert (card["verdict"], card["Truth"]) == ("✗ Wrong", "perch")
    assert "only suggested" in card["Evidence"]
    lit = "n => n.body.data.edges.get().filter(e => e.width == 4).map(e => e.title)"
    expect(page.locator(".frame[data-lit]")).to_have_attribute("data-lit", "1")
    assert network(page, lit) == ["From node otter to node perch with relation eats;"]
    expect(page.locator(".gi-lit")).to_contain_text("(otter, eats, perch)")
    expect(page.locator(".gi-line.gi-misread").first).to_contain_text("willow")


def test_columns_that_can_be_read_two_ways_are_asked_about(visit, app):
    page = visit(f"{app}/graph")
    upload(page, "train2id.txt", (LABELLED / "train2id.txt").read_text())
    expect(page.get_by_text("The current graph is still An invented road map")).to_be_visible()
    for column, role in enumerate(("Source", "Target", "Relation"), 1):
        choose(page, role, f"column {column}")
    button(page, "Read it so").click()
    settle(page)
    expect(page.get_by_text("12 edges, directed, unweighted, 3 relations")).to_be_visible()


def test_a_langchain_export_is_drawn_with_its_relations_types_and_directions(visit, app):
    page = visit(f"{app}/graph")
    export = LABELLED.with_name("pipelines") / "graph_documents.json"
    upload(page, export.name, export.read_text())
    expect(page.locator(".types")).to_have_text("Type:●Person▲Work")
    drawn = "n => n.body.data.edges.get().map(e => [e.label, e.arrows.to.enabled])"
    assert network(page, drawn)[:2] == [["GRINDS", True], ["STANDS_ON", True]]
    page.get_by_label("Find a node").fill("gull bakery")
    expect(page.locator(".frame")).to_have_attribute("data-lit", "2")


def test_a_graphrag_index_a_table_at_a_time_with_its_descriptions(visit, app):
    page = visit(f"{app}/graph")
    for name, nodes in (("relationships.parquet", "4 nodes"), ("entities.parquet", "5 nodes")):
        file = {"name": name, "mimeType": "text/plain", "buffer": graphrag_index()[name]}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.get_by_text(f"{nodes}, 4 edges")).to_be_visible()
    expect(page.get_by_text("“combined_degree” (4 values)")).to_be_visible()
    expect(page.locator(".types")).to_contain_text("ORGANIZATION")
    titles = "n => [...n.body.data.nodes.get(), ...n.body.data.edges.get()].map(e => e.title)"
    tooltips = " ".join(network(page, titles))
    assert "born in Skelda" in tooltips and "since 1921" in tooltips
    go(page, "Sequence")
    expect(page.get_by_text("has led the Salt Guild since 1921").first).to_be_visible()
