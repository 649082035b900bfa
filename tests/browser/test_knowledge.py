"""From a file of triples and a table of questions to a wrong answer's facts."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, cards, choose, go, network, settle, start_run, upload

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
    expect(page.get_by_text("for each order in each encoding")).to_be_visible()
    go(page, "Errors")
    (card,) = cards(page)
    assert (card["verdict"], card["Truth"]) == ("✗ Wrong", "perch")
    assert "only suggested" in card["Evidence"]
    lit = "n => n.body.data.edges.get().filter(e => e.width == 3 && !e.dashes).map(e => e.title)"
    expect(page.locator(".frame[data-lit]")).to_have_attribute("data-lit", "1")
    assert network(page, lit) == ["From node otter to node perch with relation eats;"]
    expect(page.locator(".gi-lit")).to_contain_text("(otter, eats, perch)")
    expect(page.locator(".gi-line.gi-misread").first).to_contain_text("willow")


def test_columns_that_can_be_read_two_ways_are_asked_about(visit, app):
    page = visit(f"{app}/graph")
    upload(page, "train2id.txt", (LABELLED / "train2id.txt").read_text())
    expect(page.get_by_text("The current graph is still An invented road map")).to_be_visible()
    for column, role in enumerate(("Source", "Target", "Relation"), 1):
        choose(page, f"column {column}", role)
    button(page, "Read it so").click()
    settle(page)
    expect(page.get_by_text("12 edges, directed, unweighted, 3 relations")).to_be_visible()
