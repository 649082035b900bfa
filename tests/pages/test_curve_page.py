import json
import time

import pytest

from graphinsight_core.datasets.probes import Probe
from graphinsight_core.evaluation.probing import open_probe, probe_settings
from graphinsight_core.models.server import ServerModel
from graphinsight_core.store.database import open_store
from graphinsight_core.store.recordings import recording_names
from graphinsight_core.store.runs import list_runs
from tests.fakes import stated_edges, with_planted_curve
from tests.mock_server import MockServer
from tests.pages.reading import ask, labelled, words
from tests.small_runs import answer_run


def measured(open_app, mock, shape):
    reply = with_planted_curve(shape)
    mock.reply = lambda messages: reply(messages[0]["content"])
    app = open_app("curve")
    assert "has no curve yet" in words(app)
    labelled(app.button, "Start").click().run()
    deadline = time.monotonic() + 60
    while any(run.running for run in list_runs(open_store())):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return app.run()


def series(app):
    return [
        trace.get("name") for trace in json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    ]


@pytest.mark.recordings
def test_from_measuring_to_the_sliders_and_the_calibrated_method(open_app, mock):
    app = measured(open_app, mock, "u")
    assert "strongest in the first 10% and the last 20%" in words(app)
    assert series(app)[0].startswith("Recall, ")
    assert series(app)[-2:] == ["The paper's U (assumed)", "Chance (20%)"]
    labelled(app.button, "Use these ends").click().run()
    assert not app.slider
    app.switch_page("pages/sequence.py").run()
    assert (app.slider(key="alpha").value, app.slider(key="beta").value) == (10, 20)
    assert "mock-model, 100 edges, weights" in series(open_app("curve", plot="Models"))
    assert "Measure other lengths" in words(open_app("curve", plot="By length"))
    assert "measured curve" in words(open_app("sequence"))
    assert labelled(open_app("benchmark").selectbox, "Run").options == recording_names(curves=False)
    mock.reply = lambda messages: "4"
    app = open_app("ask")
    app.multiselect(key="methods").set_value(["calibrated"]).run()
    assert "the curve of mock-model, measured at 100 edges" in ask(app)


@pytest.mark.recordings
def test_a_flat_curve_suggests_nothing(open_app, mock):
    app = measured(open_app, mock, "flat")
    assert "No position effect found" in words(app)
    assert not [button for button in app.button if "Use these ends" in button.label]


@pytest.mark.recordings
def test_an_effect_of_side_is_named_and_drawn(open_app):
    app = open_app("curve", curve="recorded-curve-SmolLM3-3B")
    assert "SmolLM3-3B misses a fact more often when the asked node" in words(app)
    assert series(app)[1:3] == ["The asked node comes first", "The asked node comes second"]


def test_with_no_curve_the_calibrated_method_says_that_it_assumes_one(open_app):
    app = open_app("ask")
    app.multiselect(key="methods").set_value(["calibrated"]).run()
    assert "Fitted to the assumed U-curve" in ask(app)


@pytest.mark.parametrize(
    ("newest", "used"),
    [
        (Probe((80,), 10, 1), "first"),
        (Probe((80,), 30, 1), "first"),
        (Probe((20,), 60, 1), "first"),
        (Probe((80,), 60, 1), "newest"),
    ],
)
def test_until_one_is_chosen_sequence_names_and_uses_the_best_curve(open_app, mock, newest, used):
    model = ServerModel(mock.url)
    for name, probe in (("first", Probe((80,), 40, 1)), ("newest", newest)):
        answer_run(open_probe(open_store(), probe_settings(probe), model, name), model)
    assert f"in use is that of “{used}”" in words(open_app("sequence"))


def test_a_stopped_probe_is_resumed_on_its_own_model_alone(open_app):
    with MockServer(models=("another",)) as other:
        open_probe(open_store(), probe_settings(Probe((20,), 10, 1)), ServerModel(other.url))
    app = open_app("curve")
    assert "mock-model has no curve yet" in words(app)
    assert "is for another" in words(labelled(app.button, "Resume").click().run())
    assert list_runs(open_store())[0].done == 0


@pytest.mark.recordings
def test_a_probe_at_the_floor_goes_on_to_a_shorter_one(open_app, mock):
    def short_sighted(messages):
        text = messages[0]["content"]
        return with_planted_curve("u")(text) if len(stated_edges(text)) < 50 else "3"

    mock.reply = short_sighted
    app = open_app("curve")
    labelled(app.number_input, "Questions").set_value(100)
    labelled(app.button, "Start").click().run()
    assert app.session_state["probe_followed"][1].wait(60)
    assert "corrected for 2 tries" in words(app.run())
    first = open_app("curve", curve="curve-mock-model")
    assert "This probe is too hard" in words(first)
    assert labelled(first.button, "Open the next try")


@pytest.mark.recordings
def test_found_is_drawn_against_answered_and_a_server_is_said_to_have_none(open_app, mock):
    app = open_app("curve", curve="recorded-curve-SmolLM2-360M-Instruct-reread")
    assert "finds facts that it fails to say" in words(app) and "no proof" in words(app)
    assert series(app)[:4] == ["Found by the heads", "Reread", "Raw order", "Name match"]
    measured(open_app, mock, "flat")
    assert "a server gives no attention" in words(open_app("curve", plot="Found against answered"))
