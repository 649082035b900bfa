"""A store that a class shares."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graphinsight_core.datasets.probes import Probe
from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.probing import open_probe, probe_settings
from graphinsight_core.evaluation.reports import report_of
from graphinsight_core.evaluation.runs import Runner, ask_to_stop, create_run
from graphinsight_core.run_settings import SWEEPS
from graphinsight_core.store import recordings, runs
from graphinsight_core.store.database import claim, open_store
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.recordings import RETRIEVAL_RUN, open_recording, open_run, run_names
from graphinsight_core.store.remarks import Remark, diagnoses, remarks, set_diagnosis, set_remark
from graphinsight_core.store.runs import delete_run, get_run, list_runs, remove_expired
from tests.fakes import ScriptedModel
from tests.small_runs import SMALL, anything, exported, finished_run

FIXTURES = Path(__file__).parent / "fixtures"
LISTED = "recorded-curve-SmolLM2-1.7B-Instruct"


@pytest.fixture
def ann(store):
    return open_store(visitor="ann")


@pytest.fixture
def bob(store):
    return open_store(visitor="bob")


def test_a_visitors_remarks_on_a_shared_run_are_theirs_alone(store, ann, bob):
    shared = finished_run(store)
    set_remark(shared, 0, note="the host's", tag="shown")
    hers, his = get_run(ann, "small"), get_run(bob, "small")
    set_remark(hers, 0, note="Ann's")
    set_diagnosis(hers, 1, "found")
    assert (remarks(hers), diagnoses(hers)) == ({0: Remark("Ann's", "shown")}, {1: "found"})
    assert b"Ann's" in exported(hers).read()
    for other in (his, shared):
        assert (remarks(other), diagnoses(other)) == ({0: Remark("the host's", "shown")}, {})
        assert b"Ann's" not in exported(other).read()


@pytest.mark.parametrize("act", [ask_to_stop, delete_run, lambda run: Runner(run, None)])
def test_a_visitor_can_only_read_the_hosts_run(store, ann, act):
    create_run(store, "lecture", SMALL, ScriptedModel.info)
    with pytest.raises(InputError, match="only read"):
        act(get_run(ann, "lecture"))


def test_a_visitor_has_few_small_runs_and_one_going_at_a_time(ann, bob, monkeypatch):
    monkeypatch.setattr(runs, "VISITOR_RUNS", 2)
    with pytest.raises(InputError, match="up to 2,000 trials"):
        create_run(ann, "big", SMALL.changed(graphs=5000), ScriptedModel.info)
    first, second = (create_run(ann, name, SMALL, ScriptedModel.info) for name in "ab")
    with pytest.raises(InputError, match="keeps up to 2 runs"):
        import_run(ann, exported(first))
    held = claim(ann, first.id)
    with pytest.raises(InputError, match="'a' is still going"):
        Runner(second, ScriptedModel(anything))
    assert finished_run(bob).finished
    held.close()


def test_only_runs_that_visitors_made_under_the_rule_expire(tmp_path, monkeypatch):
    shutil.copy(FIXTURES / "store_2.sqlite", tmp_path / "runs.sqlite")
    with open_store(tmp_path).writing() as connection:
        connection.execute("UPDATE runs SET owner = 'ann', name = 'from before'")
    ann = open_store(tmp_path, visitor="ann")
    import_run(ann, exported(finished_run(open_store(tmp_path), "shared")), "brought")
    create_run(ann, "made", SMALL, ScriptedModel.info)
    now = time.time()
    for days, left in ((6.9, 4), (7.1, 2)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        remove_expired(open_store(tmp_path, visitor="bob"))
        assert len(list_runs(ann)) == left
    assert [run.name for run in list_runs(ann)] == ["shared", "from before"]


def test_a_store_of_format_3_still_opens(tmp_path):
    """It has a shared run with a visitor's note on it, and a run of that visitor's own."""
    shutil.copy(FIXTURES / "store_3.sqlite", tmp_path / "runs.sqlite")
    own, shared = list_runs(open_store(tmp_path, visitor="ann"))
    assert (own.private, own.expires.year, shared.expires) == (True, 2027, None)
    assert remarks(shared) == {0: Remark("A visitor's note", "a tag")}


@pytest.mark.recordings
def test_visitors_who_come_together_share_one_reading_of_a_recording(store, monkeypatch):
    read, readings = recordings.read_export, []
    monkeypatch.setattr(recordings, "read_export", lambda file: readings.append(1) or read(file))

    def visit(number):
        return report_of(open_recording(open_store(visitor=str(number)), RETRIEVAL_RUN))

    with ThreadPoolExecutor(8) as visitors:
        reports = list(visitors.map(visit, range(8)))
    assert (len(readings), len({*map(id, reports)})) == (1, 1)


@pytest.mark.recordings
def test_no_run_hides_a_recording_or_its_notes(store):
    set_remark(recording := open_run(store, LISTED), 0, note="kept")
    assert import_run(store, exported(recording)).name == f"{LISTED}-2"
    with pytest.raises(InputError, match="name of a recording"):
        create_run(store, LISTED, SMALL, ScriptedModel.info)
    with store.writing() as connection:  # as an earlier release allowed
        connection.execute("UPDATE runs SET name = ? WHERE owner = ''", (LISTED,))
    own, recorded = run_names(store, curves=True)
    assert not open_run(store, own[0]).shipped
    assert open_run(store, next(name for name in recorded if LISTED in name)) == recording


def test_an_import_gets_no_more_of_the_model_and_a_hosts_probe_blocks_no_one(store, ann):
    model = ScriptedModel(anything)
    big = create_run(store, "big", SMALL.changed(questions=60, sweeps=tuple(SWEEPS)), model.info)
    with pytest.raises(InputError, match=f"lacks {big.total:,}"):
        Runner(import_run(ann, exported(big)), model)
    probe = probe_settings(Probe((20,), 10, 1))
    assert [open_probe(each, probe, model).private for each in (store, ann)] == [False, True]
