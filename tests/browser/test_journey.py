"""From a user's file to a real model's answers."""

import os

import pytest
from playwright.sync_api import expect

from graphinsight_core.evaluation.diagnosis import EXPERIMENTS, VERDICTS
from tests.browser.driving import (
    MODEL_PATIENCE,
    ask,
    button,
    cards,
    choose,
    click_node,
    go,
    network,
    serving,
    settle,
    slide,
    start_run,
    strip,
    unfold,
    upload,
    why_wrong,
)
from tests.mock_server import closed_url
from tests.needs import missing

pytestmark = pytest.mark.browser

TOWN = """source,target,weight
well,barn,1
mill,bakery,2
bakery,cafe,3
cafe,mill,1
mill,well,4
school,cafe,5
mill,barn,2
school,park,3
park,pond,1
pond,well,2
inn,cafe,4
inn,park,5
"""


EMBEDDED = pytest.param("transformers", marks=pytest.mark.model)


@pytest.fixture
def real_app(engine):
    server = os.environ.get("GRAPHINSIGHT_TEST_VLLM", "") if engine == "vLLM" else ""
    if engine == "vLLM" and not server:
        missing("No vLLM server is named in GRAPHINSIGHT_TEST_VLLM. Use: .ci/with-vllm make test")
    with serving(server=server) as url:
        yield url


@pytest.mark.parametrize("engine", [EMBEDDED, pytest.param("vLLM", marks=pytest.mark.vllm)])
def test_from_a_file_to_both_answers_beside_the_truth(visit, real_app, engine):
    page = visit(f"{real_app}/sequence")
    assert len(network(page, "network => network.getPositions()")) == 54  # it opens on an example
    upload(page, "town.csv", TOWN)
    go(page, "Sequence")
    places = network(page, "network => network.getPositions()")
    seen = [strip(page)]
    assert seen[0]["rows"][0] == list(range(12))
    for name, share in (("alpha", 0.8), ("beta", 0), ("gamma", 0)):
        slide(page, name, share)
        settle(page)
        seen.append(strip(page))
        assert seen[-1] != seen[-2]
    assert seen[-1]["rows"][1] != seen[0]["rows"][1]
    assert network(page, "network => network.getPositions()") == places

    click_node(page, "mill")
    assert page.locator(".sentence.lit").count() == 4
    button(page, "Ask about it").click()
    page.wait_for_url("**/ask*")
    settle(page)
    answered = []
    for task, truth in (
        ("Degree (one step)", "4"),
        ("Neighbours (one step)", "[bakery, barn, cafe, well]"),
    ):
        choose(page, "Ask another question", task)
        ask(page)
        both = cards(page)
        assert [card["method"] for card in both] == ["Raw order", "GraphInsight"]
        for card in both:
            assert card["Truth"] == truth
            assert "of node mill" in card["reply"]
            assert f"SmolLM2-360M-Instruct ({engine}" in card["source"]
        answered.append(both)
    assert all(float(card["Answer"]) >= 0 for card in answered[0])


@pytest.mark.model
def test_a_fact_dragged_from_the_middle_to_the_head_gets_a_new_answer(visit):
    def history(count):
        entries = page.locator(".gi-entry .gi-quote")
        expect(entries).to_have_count(count, timeout=MODEL_PATIENCE)
        settle(page)
        return page.locator(".gi-entry .gi-verdict").all_text_contents()

    with serving(warm_up=1) as url:
        page = visit(f"{url}/ask?methods=raw")
        page.get_by_text("Edit and ask again").click()
        assert history(1) == ["✗ Wrong"]
        fact = page.locator(".row.lit")
        assert 30 < int(fact.locator(".place").text_content()) < 60
        fact.locator(".text").drag_to(page.locator(".end").first)
        assert history(2) == ["✓ Right", "✗ Wrong"]
        expect(fact.locator(".place")).to_have_text("1")
        assert "% sure" in page.locator(".gi-entry").first.text_content()
        page.close()


# tests/server/test_real_vllm.py has a run and a diagnosis on vLLM.
@pytest.mark.parametrize("engine", [EMBEDDED])
def test_from_a_run_to_a_diagnosis_that_someone_else_can_import(visit, real_app, engine):
    def two_tiny_graphs_and_two_tasks(form):
        for task in ("Node count", "Maximum weight", "Direct connection"):
            form.get_by_role("button", name=f"Remove {task}", exact=True).click()
            settle(page)
        for handle in form.get_by_role("slider").all():  # a diagnosis rereads the graph many times
            handle.press("Home")
            settle(page)
        form.get_by_role("spinbutton", name="Graphs").fill("2")
        form.get_by_role("spinbutton", name="Graphs").press("Enter")

    page = visit(f"{real_app}/sequence")
    start_run(page, two_tiny_graphs_and_two_tasks)
    expect(page.get_by_text(f"SmolLM2-360M-Instruct ({engine}")).to_be_visible()
    go(page, "Errors")
    unfold(page, "Filters")
    choose(page, "Task", "Degree")
    page.keyboard.press("Escape")
    diagnosis = why_wrong(page)
    assert all(label in diagnosis for label in EXPERIMENTS.values())
    assert any(diagnosis.startswith(label) for label, _ in VERDICTS.values())
    unfold(page, "Your own grade")
    page.get_by_role("textbox", name="Note", exact=True).fill("worth a look")
    page.keyboard.press("Enter")
    settle(page)
    case, link = cards(page), page.url.removeprefix(real_app)

    go(page, "Benchmark")
    button(page, "Details, export").click()
    with page.expect_download() as download:
        button(page, "JSON Lines").click()

    with serving(server=closed_url()) as elsewhere:  # a clean store, and no model
        page = visit(f"{elsewhere}/benchmark")
        button(page, "export and import").click()
        page.locator("input[type=file]").set_input_files(download.value.path())
        expect(page.get_by_text("imported from a file")).to_be_visible()
        page.close()  # each before the server ends, or a script still loading would fail
        page = visit(elsewhere + link)
        expect(page.locator(".gi-diagnosis")).to_have_text(diagnosis)
        expect(page.get_by_role("textbox", name="Note", exact=True)).to_have_value("worth a look")
        assert cards(page) == case
        page.close()
