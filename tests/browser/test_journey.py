"""From a user's file to a real model's answers."""

import os

import pytest

from tests.browser.driving import (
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
    strip,
    upload,
)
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


def journey(page):
    assert len(network(page, "network => network.getPositions()")) == 34  # it opens on a sample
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
        ("Degree (micro)", "4"),
        ("Neighbours (micro)", "[bakery, barn, cafe, well]"),
    ):
        choose(page, "Task", task)
        ask(page)
        both = cards(page)
        assert [card["method"] for card in both] == ["Raw order", "GraphInsight"]
        for card in both:
            assert card["Truth"] == truth
            assert "of node mill" in card["reply"]
            assert "SmolLM2-360M-Instruct" in card["Model"]
        answered.append(both)
    assert all(float(card["Answer"]) >= 0 for card in answered[0])
    return answered[0][0]["Model"]


@pytest.mark.model
def test_with_the_embedded_model(visit):
    with serving() as url:
        assert "transformers" in journey(visit(url))


@pytest.mark.vllm
def test_with_a_real_vllm_server(visit):
    if not (server := os.environ.get("GRAPHINSIGHT_TEST_VLLM")):
        missing("No vLLM server is named in GRAPHINSIGHT_TEST_VLLM. Use: .ci/with-vllm make test")
    with serving(server=server) as url:
        assert "vLLM" in journey(visit(url))
