"""Notes, jobs and the lesson, through second tabs, reloads and a store in trouble."""

import shutil
import sqlite3
from pathlib import Path
from threading import Event

import pytest

from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store import database
from graphinsight_core.store.database import open_store
from graphinsight_core.store.remarks import Remark, diagnoses, remarks, set_remark
from graphinsight_core.store.runs import delete_run, get_run
from graphinsight_core.ui.lesson import steps
from tests.fakes import ScriptedModel
from tests.pages.reading import after_jobs, ask, labelled, words
from tests.small_runs import SMALL, answer_run


def write(app, label, text):
    return words(labelled(app.text_input, label).set_value(text).run())


def test_a_stale_tab_erases_nothing(open_app, run):
    first, second, third = (open_app("errors") for _ in range(3))
    write(first, "Note", "mine")
    write(third, "Tag", "odd")
    assert labelled(third.text_input, "Note").value == "mine"
    assert "both texts were kept" in write(second, "Note", "yours")
    assert [*remarks(run).values()] == [Remark("mine / yours", "odd")]
    write(second, "Note", "")
    assert [*remarks(run).values()] == [Remark("", "odd")]


def test_a_reload_finds_a_batch_of_why_wrong_and_can_stop_it(open_app, run, mock):
    answer, held = mock.reply, Event()
    mock.reply = lambda messages: held.wait(30) and answer(messages)
    open_app("errors", look="Verdicts").button(key="why_selection").click().run()
    reloaded = open_app("errors", look="Verdicts")
    assert reloaded.button(key="why_selection").disabled
    reloaded.button(key="stop_run").click().run()
    held.set()
    after_jobs(reloaded)
    assert diagnoses(run) == {}


def test_a_note_on_a_run_that_has_gone_is_handed_back(open_app, run):
    app = open_app("errors")
    delete_run(run)
    assert "was not saved: “my thought”" in write(app, "Note", "my thought")


@pytest.fixture
def fill_disk(monkeypatch):
    def writing(store):
        with store.connect():
            raise sqlite3.OperationalError("database or disk is full")

    def mkdir(folder, *args, **kwargs):
        if not folder.exists():
            raise OSError(28, "No space left on device")

    def fill():
        monkeypatch.setattr(database.Store, "writing", writing)
        monkeypatch.setattr(Path, "mkdir", mkdir)

    return fill


def test_a_full_disk_gets_a_message_and_loses_no_text(open_app, run, fill_disk):
    app = open_app("errors")
    fill_disk()
    said = write(app, "Note", "my thought")
    assert "“my thought”" in said and "disk is full" in said


@pytest.mark.recordings
def test_a_full_disk_stops_a_resume_or_a_recording_with_a_message(open_app, fill_disk):
    create_run(open_store(), "new", SMALL, ScriptedModel.info)
    app = open_app("benchmark")
    shutil.rmtree(database.claim_file(open_store(), 1).parent)  # a resume has to make it again
    fill_disk()
    assert "No space left" in words(labelled(app.button, "Resume").click().run())
    for page in ("benchmark", "errors", "curve"):
        assert "disk is full" in words(open_app(page, run="recorded-360M-micro"))


@pytest.mark.recordings
def test_the_lesson_needs_no_store_and_leaves_a_damaged_one_alone(open_app, tmp_path):
    damaged = b"SQLite format 3\0" + bytes(range(256)) * 20
    (tmp_path / "runs.sqlite").write_bytes(damaged)
    steps._html.cache_clear()
    for step in ("place", "cause"):
        assert not open_app("lesson", step=step).error, step
    assert "cannot be used" in words(open_app("benchmark"))
    assert (tmp_path / "runs.sqlite").read_bytes() == damaged


def test_a_visitors_long_note_is_handed_back_and_a_stored_one_never_cut(open_app, run, monkeypatch):
    set_remark(run, case := int(open_app("errors").query_params["case"]), note="x" * 3000)
    monkeypatch.setenv("GRAPHINSIGHT_LOCKED", "1")
    app = open_app("errors")
    assert "y" * 3001 in write(app, "Note", "y" * 3001)
    labelled(app.button, "Next").click().run()
    hers = get_run(open_store(visitor=app.session_state["visitor"]), run.name)
    assert remarks(hers)[case].note == "x" * 3000


def test_a_visitor_can_stop_a_question_that_no_tab_shows(open_app, mock, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_LOCKED", "1")
    mock.fail("silent")
    app = open_app("ask").button(key="ask").click().run()
    app.switch_page("pages/graph.py").run().button(key="example_paper").click().run()
    assert "still under way" in words(
        app.switch_page("pages/ask.py").run().button(key="ask").click().run()
    )
    labelled(app.button, "Stop the last").click().run()
    assert ask(app).count("live in") == 2


def test_no_control_is_set_through_the_session_state(open_app, run):
    """A browser that misses such a value sends back the default, as if a person had chosen it."""
    set_remark(run, case := int(open_app("errors").query_params["case"]), note="mine")
    links = {
        "errors": {"case": str(case), "only_task": "edge_weight", "editing": "1"},
        "ask": {"graph": "karate", "alpha": "20", "task": "degree", "methods": "cot"},
        "benchmark": {"view": "Tasks", "value": "exact"},
    }
    for page, link in links.items():
        protos = [getattr(each, "proto", None) for each in open_app(page, **link)]
        assert [each.id for each in protos if getattr(each, "set_value", False)] == []


def test_a_refresh_keeps_a_case_open_when_its_outcome_changes(open_app):
    busy = Completion("", "error", note="Busy.")
    model = ScriptedModel(lambda prompt: busy if "degree of" in prompt.question else "3")
    failed = answer_run(create_run(open_store(), "retried", SMALL, model.info), model)
    app = open_app("errors", run="retried", outcome="error")
    case = app.query_params["case"]
    assert answer_run(failed, ScriptedModel(lambda prompt: "3")).finished
    assert app.run().query_params["case"] == case
