"""A person overrules a grade, and finds it again after a restart."""

import json

import pytest
from playwright.sync_api import expect

from graphinsight_core.evaluation.runs import create_run
from tests.browser.driving import button, cards, serving, settle
from tests.fakes import ScriptedModel
from tests.small_runs import SMALL, answer_run

pytestmark = pytest.mark.browser


def test_an_overruled_grade_outlasts_a_restart_in_the_score_and_the_export(visit, mock, store):
    model = ScriptedModel(lambda prompt: "99")
    settings = SMALL.changed(methods=("raw",), tasks=("degree",))
    run = answer_run(create_run(store, "mine", settings, model.info), model)
    with serving(server=mock.url, home=store.home) as url:
        page = visit(f"{url}/errors?run=mine&case=0&notes=1")
        assert cards(page)[0]["verdict"] == "✗ Wrong"
        page.get_by_role("radiogroup", name="Your grade").get_by_text("Right").click()
        expect(page.locator(".gi-heading")).to_contain_text("✓ Right")
        settle(page)
        assert "The machine's grade: Wrong" in cards(page)[0]["Overruled"]
        page.close()
    with serving(server=mock.url, home=store.home) as url:
        page = visit(f"{url}/benchmark?run=mine&value=exact")
        expect(page.get_by_text(f"scores {1 / run.total:.2f}.")).to_be_visible()
        expect(page.get_by_text("A person overruled 1 grade.")).to_be_visible()
        button(page, "Details, export").click()
        with page.expect_download() as download:
            button(page, "JSON Lines").click()
        first = json.loads(download.value.path().read_text().splitlines()[1])
        page.close()
    assert (first["exact"], first["overruled"], first["machine_exact"]) == (True, "right", False)
