import time

import pytest
from streamlit.testing.v1 import AppTest

from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.models.protocol import Completion
from graphinsight_core.run_settings import ABLATION_METHODS
from graphinsight_core.store.database import open_store
from graphinsight_core.store.runs import get_run, list_runs
from graphinsight_core.ui.benchmark.views import VIEWS
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer
from tests.small_runs import SMALL, answer_run, exported, finished_run


@pytest.fixture(autouse=True)
def server(store, monkeypatch):
    with MockServer() as server:
        monkeypatch.setenv("GRAPHINSIGHT_SERVER", server.url)
        yield server


def visit(**link):
    app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
    app.query_params.update(link)
    app.switch_page("pages/benchmark.py").run()
    assert not app.exception
    return app


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def click(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception


def text(app):
    return " ".join(element.proto.body for element in app.get("html"))


def is_drawn(app, view):
    """Two runs are compared in tables, and every other view has a figure."""
    return bool(app.dataframe if view == "Another run" else app.get("plotly_chart"))


def wait_for_runs(app, store):
    deadline = time.monotonic() + 60
    while any(run.running for run in list_runs(store)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    app.run()


@pytest.mark.recordings
def test_it_opens_on_a_recording_and_two_clicks_give_ones_own_results(store):
    app = visit()
    assert "recorded answers of HuggingFaceTB/SmolLM2-360M" in text(app)
    click(app, "New run, or your own log")
    assert "40 questions, 80 trials, roughly" in text(app)
    click(app, "Start")
    wait_for_runs(app, store)
    assert "recorded answers of mock-model" in text(app)
    assert "under GraphInsight" in text(app)
    assert app.query_params["run"] in ("taste", ["taste"])


@pytest.mark.parametrize(
    ("changes", "undrawn"),
    [
        ({"methods": ABLATION_METHODS, "sweeps": ("ratio",)}, set()),
        (
            {"methods": ("al",), "tasks": ("node_count",), "graph": example_graph("paper")},
            {"Graph size", "Ablation", "Agent", "Sweeps", "Retrieval", "Another run"},
        ),
    ],
)
def test_every_view_draws_or_says_what_it_needs(store, changes, undrawn):
    finished_run(store, "other")
    finished_run(store, **changes)
    for view in VIEWS:
        app = visit(view=view)
        assert bool(app.info) == (view in undrawn) != is_drawn(app, view), view


def test_until_there_is_an_answer_it_shows_the_paper(store):
    create_run(store, "a", SMALL, ScriptedModel.info)
    app = visit()
    assert "not measured here" in text(app)
    assert app.get("plotly_chart")


def test_every_view_copes_with_a_run_that_has_barely_begun(store):
    whole = finished_run(store, "whole", methods=("raw",))
    down = Completion("", "error", note="down")
    model = ScriptedModel(lambda prompt: down if prompt.facts or "How many" in prompt.text else "3")
    settings = SMALL.changed(graphs=1, methods=ABLATION_METHODS, sweeps=("gamma",))
    assert answer_run(create_run(store, "a", settings, whole.model), model).done > 0
    for view in VIEWS:
        app = visit(view=view)
        assert app.info or is_drawn(app, view), view


def test_the_link_and_the_picker_choose_the_run(store):
    for name in ("old", "new"):
        finished_run(store, name)
    assert labelled(visit().selectbox, "Run").value == "new"
    app = visit(run="old")
    assert labelled(app.selectbox, "Run").value == "old"
    labelled(app.selectbox, "Run").select("new").run()
    finished_run(store, "newer")
    app.switch_page("pages/graph.py").run().switch_page("pages/benchmark.py").run()
    assert labelled(app.selectbox, "Run").value == "new"
    assert "not stored here" in visit(run="missing").warning[0].value


def test_a_failed_run_says_why_and_resumes(store, server):
    create_run(store, "a", SMALL.changed(graphs=2), ScriptedModel.info)
    server.fail_always(401)
    app = visit()
    click(app, "Resume")
    wait_for_runs(app, store)
    assert "key" in app.error[0].value
    server.fail_always(None)
    click(app, "Resume")
    wait_for_runs(app, store)
    assert (get_run(store, "a").finished, len(app.error)) == (True, 0)


def test_the_form_refuses_a_name_that_has_other_settings(store):
    finished_run(store)
    app = visit()
    click(app, "New run, or your own log")
    labelled(app.text_input, "Name").set_value("small")
    click(app, "Start")
    assert "other settings" in app.error[0].value


def test_in_a_classroom_a_run_on_ones_own_graph_is_not_shown_to_others(store, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_LOCKED", "1")
    finished_run(store, "lecture")
    app = visit()
    assert not app.checkbox  # the class's run cannot be deleted
    click(app, "New run, or your own log")
    labelled(app.get("button_group"), "Ask about").set_value("graph")
    labelled(app.run().number_input, "Micro questions a graph").set_value(2)
    click(app, "Start")
    wait_for_runs(app, open_store(visitor=app.session_state["visitor"]))
    assert labelled(app.selectbox, "Run").options == ["taste", "lecture"]
    assert "run" not in app.query_params
    assert labelled(visit(run="taste").selectbox, "Run").options == ["lecture"]


@pytest.mark.recordings
def test_importing_and_deleting(store, tmp_path):
    whole = exported(finished_run(open_store(tmp_path / "theirs"), "<b>*theirs*")).read()
    app = visit()
    app.file_uploader[0].set_value(("run.jsonl", whole[:-40], "application/jsonl")).run()
    assert ("damaged" in app.error[0].value, list_runs(store)) == (True, [])
    app.file_uploader[0].set_value(("run.jsonl", whole, "application/jsonl")).run()
    assert labelled(app.run().selectbox, "Run").value == "<b>*theirs*"
    assert "imported from a file" in text(app)
    app.checkbox[0].check().run()
    click(app, "Delete for good")
    assert list_runs(store) == []
