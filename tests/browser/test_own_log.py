"""From a pipeline's log to a verdict and a comparison, as a new user would go."""

import json

import pytest
from playwright.sync_api import expect

from graphinsight_core.locations import EXAMPLE_LOG
from tests.browser.driving import (
    MODEL_PATIENCE,
    button,
    choose,
    controls_in_sight,
    go,
    serving,
    settle,
    write,
)

pytestmark = [pytest.mark.browser, pytest.mark.model]


def upload_samples(page, name, text):
    button(page, "New run").click()
    page.get_by_role("radio", name="My prompts or log").click()
    expect(button(page, "Get an example log")).to_be_visible()
    file = {"name": "log.jsonl", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(file)
    expect(page.locator(".gi-own .gi-fact").first).to_be_visible()
    write(page, "Name", name)


def test_from_the_example_log_to_a_verdict_and_a_comparison(visit):
    rows = [json.loads(line) for line in EXAMPLE_LOG.read_text().splitlines()]
    with serving() as url:
        page = visit(f"{url}/benchmark")
        upload_samples(page, "log", EXAMPLE_LOG.read_text())
        expect(page.locator(".gi-own .gi-evidence")).to_have_text(rows[0]["evidence"])
        write(page, "How a fact is written", "{source} => {target}")
        expect(page.get_by_text("No fact was found in 48 prompts")).to_be_visible()
        write(page, "How a fact is written", "{source} -> {relation} -> {target}")
        button(page, "Start").click()
        expect(page.locator(".gi-title")).to_contain_text("of 48 answers were wrong")
        expect(page.get_by_text("the evidence was there and was missed")).to_be_visible()
        settle(page)
        assert len(controls := controls_in_sight(page)) <= 14, controls

        page.get_by_role("link", name="Open the wrong answers").click()
        expect(page.get_by_text("SmolLM2-360M-Instruct (from your log)").last).to_be_visible()
        settle(page)
        assert len(controls := controls_in_sight(page)) <= 14, controls
        page.locator(".st-key-why_case button").filter(visible=True).click()
        verdict = page.locator(".gi-diagnosis")
        expect(verdict).to_contain_text("Evidence moved to the head", timeout=MODEL_PATIENCE)
        expect(verdict).to_contain_text("Asked of HuggingFaceTB/SmolLM2-360M-Instruct")

        # A second log of the same questions, in which every answer is right.
        go(page, "Benchmark")
        mended = (row | {"reply": row["answer"], "model": "a stand-in"} for row in rows)
        upload_samples(page, "mended", "\n".join(map(json.dumps, mended)))
        button(page, "Start").click()
        expect(page.locator(".gi-title")).to_contain_text("0 of 48 answers were wrong")
        choose(page, "Show", "How does another run differ?")
        expect(page.get_by_text("On 48 shared questions")).to_contain_text("gets 100% right")
        expect(page.get_by_text("that only one run got right")).to_be_visible()
