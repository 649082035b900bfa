"""A page's words and pictures are about what is chosen now, and about the same rows."""

import json
import re

import networkx as nx
import numpy as np
import pytest

from graphinsight_core.analysis.curves import mean_with_interval
from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.curves import results
from graphinsight_core.evaluation.probing import open_probe, probe_settings
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import open_run
from graphinsight_core.ui.shared.sources import from_link
from tests.fakes import stated_edges, with_planted_curve
from tests.pages.reading import after_jobs, ask, labelled, words
from tests.small_runs import answer_run


def headline(app):
    title = next(each.proto.body for each in app.get("html") if "<h1>" in each.proto.body)
    return re.sub("<[^>]*>", " ", title)


@pytest.mark.parametrize(
    ("kind", "label", "value", "left"),
    [
        ("slider", "α", 30.0, ["Raw order"]),
        ("multiselect", "Methods", ["graphinsight"], ["GraphInsight"]),
        ("multiselect", "Encodings", ["json"], []),
        ("selectbox", "Ask another question", "degree", []),
    ],
)
def test_asks_headline_leaves_out_every_stale_answer(open_app, kind, label, value, left):
    def named():
        return [name for name in ("Raw order", "GraphInsight") if name in headline(app)]

    ask(app := open_app("ask"))
    assert named() == ["Raw order", "GraphInsight"]
    labelled(app.get(kind), label).set_value(value).run()
    assert named() == left


def test_asks_headline_says_that_it_is_not_about_an_edited_text(open_app):
    ask(app := open_app("ask", editing="1"))
    labelled(app.selectbox, "Encoding").set_value("json").run()
    after_jobs(app)
    assert "Before the edits, the answer was" in headline(app)


def probe(mock, name, lengths, questions=40, method="raw"):
    model, settings = ServerModel(mock.url), probe_settings(Probe(lengths, questions, 2), method)
    return answer_run(open_probe(open_store(), settings, model, name), model)


def drawn_curve(app):
    strip = next(v for v in app.get("bidi_component") if v.proto.component_name.endswith("strip"))
    return json.loads(strip.proto.bytes)["curve"]["about"]


def test_sequence_draws_the_curve_and_length_that_were_chosen(open_app, mock):
    probe(mock, "short", (20, 30))
    probe(mock, "fitting", (90,))
    assert drawn_curve(open_app("sequence")).endswith("90 edges")
    app = open_app("curve")
    labelled(app.selectbox, "Curve").set_value("short").run()
    labelled(app.selectbox, "Length").set_value(30).run()
    assert drawn_curve(app.switch_page("pages/sequence.py").run()).endswith("30 edges")
    assert "“short”" in words(app)
    assert drawn_curve(open_app("sequence", **app.query_params)).endswith("30 edges")


@pytest.mark.recordings
def test_a_recording_that_only_stood_in_for_a_curve_was_not_chosen(open_app):
    app = open_app("curve").switch_page("pages/sequence.py").run()
    assert "assumed" in drawn_curve(app)
    for place in (1, 0):
        labelled(app.switch_page("pages/curve.py").run().selectbox, "Curve").select_index(
            place
        ).run()
    assert "1.7B" in drawn_curve(app.switch_page("pages/sequence.py").run())


def heat_map(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]


def test_the_heat_maps_finding_is_about_each_of_its_rows_and_no_other(open_app, mock):
    def reply(messages):
        text = messages[0]["content"]
        return with_planted_curve("u" if len(stated_edges(text)) > 50 else "flat")(text)

    mock.reply = reply
    probe(mock, "both", (40, 80), questions=150)
    app = open_app("curve", plot="By length")
    assert heat_map(app)["y"] == ["40", "80"]
    assert "No effect" not in headline(app) and "at 80 edges" in headline(app)
    assert "40 edges: no effect of position found. 80 edges: a U" in words(app)
    probe(mock, "remedied", (60,), method="graphinsight")
    assert heat_map(open_app("curve", plot="By length"))["y"] == ["60"]


@pytest.mark.recordings
def test_the_heat_map_shows_the_values_that_its_finding_is_tested_on(open_app):
    name = "recorded-curve-SmolLM2-360M-Instruct"
    made = results(open_run(open_store(), name)).measurements[0]
    assert made.has_probabilities
    cells = heat_map(open_app("curve", curve=name, plot="By length"))
    row = cells["z"][cells["y"].index(f"{made.edges:,}")]
    assert [cell for cell in row if cell is not None] == [each.recall.mean for each in made.bins]


@pytest.mark.parametrize("values", [[1.0] * 20, [0.3] * 20, [0.9999, 0.9998] * 10, [0.5]])
def test_values_that_agree_prove_no_certainty(values):
    mean, low, high = mean_with_interval(np.array(values))
    assert low <= mean <= high
    assert high - low == pytest.approx(1 - 0.025 ** (1 / len(values)))


@pytest.mark.parametrize("context", [8192, 1000])
def test_the_suggested_part_is_connected_and_fits(open_app, mock, context):
    mock.context = context
    app = open_app("graph", graph="erdos_renyi", nodes="5000", degree="6", parts="2")
    labelled(app.button, "Use this part").click().run()
    part = from_link(app.query_params).graph
    network = nx.Graph([edge[:2] for edge in part.edges])
    assert nx.is_connected(network) and len(network) == len(part.nodes) > 20
    assert "never cut" not in words(app)
