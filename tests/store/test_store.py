import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from graphinsight_core import InputError, load_run
from graphinsight_core.cli import main
from graphinsight_core.encodings.lines import Section
from graphinsight_core.evaluation import replay
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.table import METHODS
from graphinsight_core.store import database, records
from graphinsight_core.store.database import open_store
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.remarks import (
    Remark,
    diagnoses,
    remarks,
    set_diagnosis,
    set_remark,
)
from graphinsight_core.store.runs import delete_run, find_run, list_runs
from graphinsight_core.store.table import trial_table
from graphinsight_core.store.trials import short_texts, stored_lookups
from graphinsight_core.tasks.table import GRAPHSQA
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer
from tests.small_runs import SMALL, answer_run, anything, exported, finished_run

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_stored_trial_comes_back_as_it_would_have_been_answered_alone(store):
    model = ScriptedModel(anything)
    settings = SMALL.changed(tasks=GRAPHSQA, methods=("al", "cot", "graphinsight"))
    run = answer_run(create_run(store, "all", settings, model.info), model)
    assert run.finished
    for number in range(run.total):
        stored = load_trial(run, number)
        alone = run_trial(
            model, stored.graph, stored.question, stored.layout.method, stored.layout.settings
        )
        assert replace(alone, seconds=stored.seconds, layout=stored.layout) == stored
        assert alone.layout.order.tolist() == stored.layout.order.tolist()


def test_a_trial_keeps_its_order_though_the_method_has_changed_since(store, monkeypatch):
    run = finished_run(store)
    before = load_trial(run, 1).layout.order.tolist()
    raw = METHODS["raw"]
    monkeypatch.setattr(records, "_laid_out", lambda g, v, *_: lay_out(g, raw, v.settings))
    assert load_trial(run, 1).layout.order.tolist() == before != sorted(before)


def test_the_table_says_where_the_evidence_stood(store):
    run = finished_run(store, tasks=("node_count", "edge_weight", "neighbors"), questions=8)
    table = trial_table(run)
    assert table.groupby("question").size().eq(2).all()
    for row in table.itertuples():
        trial = load_trial(run, row.trial)
        evidence = [*trial.question.evidence]
        positions = trial.layout.positions[evidence]
        regions = {trial.layout.placement.regions.at(position) for position in positions}
        assert row.region == (regions.pop() if len(regions) == 1 else "spread")
        assert row.position == pytest.approx((positions.mean() + 0.5) / row.edges)
        assert row.evidence_retrieved == len(trial.retrieved_edges & {*evidence}) / row.evidence
        assert (row.score, row.method) == (trial.grade.score, trial.layout.method.key)
        assert row.whole_graph == (row.task == "node_count")
    texts = short_texts(run, table.index[:1])[0]
    assert texts.nodes == ()
    assert texts.truth == str(table["nodes"][0])


def test_the_table_follows_the_run_and_a_readers_changes_stay_its_own(store):
    model = ScriptedModel(anything)
    run = create_run(store, "a", SMALL, model.info)
    assert trial_table(run).empty
    run = answer_run(run, model)
    table = trial_table(run)
    table["mine"] = 1
    assert len(trial_table(run)) == run.total
    assert "mine" not in trial_table(run)


def test_notes_tags_and_diagnoses_are_set_apart(store):
    run = finished_run(store)
    set_remark(run, 3, note="odd")
    set_remark(run, 3, tag="count")
    set_diagnosis(run, 4, {"verdict": "unstable"})
    assert remarks(run) == {3: Remark("odd", "count")}
    assert diagnoses(run) == {4: {"verdict": "unstable"}}
    set_diagnosis(run, 4, None)
    assert diagnoses(run) == {}
    with pytest.raises(InputError, match="no trial 999"):
        set_remark(run, 999, note="x")


def test_a_name_with_other_settings_is_refused(store):
    run = finished_run(store)
    assert create_run(store, "small", SMALL, run.model) == run
    with pytest.raises(InputError, match=r"other settings \(graphs 3, not 4\)"):
        create_run(store, "small", SMALL.changed(graphs=4), run.model)


def test_a_visitors_runs_and_imports_are_theirs_alone(store):
    ann, bob = (open_store(visitor=name) for name in ("ann", "bob"))
    shared = finished_run(store, "shared")
    finished_run(ann, "mine")
    import_run(ann, exported(shared), "brought")
    assert [run.name for run in list_runs(ann)] == ["brought", "mine", "shared"]
    for other in (bob, store):
        assert [run.name for run in list_runs(other)] == ["shared"]
        assert find_run(other, "mine") is None
    assert finished_run(bob, "mine", example_graph("karate")).finished


def test_deleting_a_run_leaves_nothing_of_it_and_all_of_the_others(store):
    kept, gone = finished_run(store, "kept"), finished_run(store, "gone")
    before = exported(kept).read()
    delete_run(gone)
    assert list_runs(store) == [kept]
    assert exported(kept).read() == before
    with store.reading() as connection:
        for table in ("graphs", "samples", "trials", "texts", "details"):
            assert connection.execute(f"SELECT DISTINCT run FROM {table}").fetchall() == [
                (kept.id,)
            ]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(store):
    with closing(sqlite3.connect(store.file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99, from a newer GraphInsight"):
        open_store()
    store.file.write_text("not a database" * 20)
    with pytest.raises(InputError, match="cannot be used"):
        open_store()
    assert store.file.read_text() == "not a database" * 20


@pytest.mark.parametrize("later", [(), ("CREATE TABLE later (a); CREATE TABLE still_later (b)",)])
def test_the_first_formats_still_open(tmp_path, monkeypatch, later):
    """The fixtures were written by format 1, and are never to be made again."""
    monkeypatch.setattr(database, "MIGRATIONS", database.MIGRATIONS + later)
    shutil.copy(FIXTURES / "store_1.sqlite", tmp_path / "runs.sqlite")
    store = open_store(tmp_path)
    with (FIXTURES / "export_1.jsonl").open("rb") as file:
        import_run(store, file)
    imported, stored = list_runs(store)
    for run in (imported, stored):
        trial = load_trial(run, 3)
        assert (run.done, run.total, len(trial_table(run))) == (4, 4, 4)
        assert [step.reply for step in trial.attempt.exchanges] == ["[1, 3]", "[1, 3]"]
        assert trial.attempt.exchanges[0].prompt.text.startswith("This is an undirected graph")
        assert remarks(run) == {3: Remark("A note", "a tag")}
        assert diagnoses(run) == {3: {"any": ["JSON"]}}


def test_a_prompt_that_is_now_worded_otherwise_comes_back_as_it_was_sent(store, monkeypatch):
    run = finished_run(store, tasks=("degree",))
    sent = load_trial(run, 1).attempt.exchanges[0].prompt
    monkeypatch.setattr(
        replay, "build_prompt", lambda _, query: replace(sent, description=Section())
    )
    restored = load_trial(run, 1).attempt.exchanges[0].prompt
    assert restored.as_text() == sent.as_text()
    assert not any(line.edges for line in restored.description.lines())


def test_an_export_with_a_users_own_order_still_opens(store):
    with (FIXTURES / "export_1_own_order.jsonl").open("rb") as file:
        trial = load_trial(import_run(store, file), 1)
    assert trial.layout.method.label == "backwards"
    assert [each[:2] for each in trial.layout.sentences()] == [("2", "1"), ("1", "0")]


def test_a_store_of_format_2_still_opens(tmp_path):
    """Its one run has second turns, a prompt that was too long, and the grades of `lookup`."""
    shutil.copy(FIXTURES / "store_2.sqlite", tmp_path / "runs.sqlite")
    (run,) = list_runs(open_store(tmp_path))
    assert trial_table(run).status.tolist() == ["too_long", "ok"]
    assert [step.reply for step in load_trial(run, 1).attempt.exchanges] == ["Hm.", "2"]
    assert stored_lookups(run) == [(1.0, 1)]


def test_a_too_long_trial_that_an_earlier_release_scored_is_now_unscored(store):
    with (FIXTURES / "export_1_too_long.jsonl").open("rb") as file:
        run = import_run(store, file)
    assert trial_table(run).score.isna().tolist() == [True, True]
    assert load_trial(import_run(store, exported(run)), 0).grade.score is None


def test_an_export_of_version_3_still_opens(store):
    """A probe of swapped weights under `scan`, whose last step reads a picked sentence again."""
    with (FIXTURES / "export_3.jsonl").open("rb") as file:
        run = import_run(store, file)
    steps = load_trial(run, 0).attempt.exchanges
    assert (run.settings.source.asks, run.variants[0].method) == ("swapped", "scan")
    assert steps[-1].prompt.query.picked
    assert all(line.edges for line in list(steps[-1].prompt.piece.lines())[1:])


def test_every_kind_of_run_in_a_store_of_format_3_is_resumed_by_its_own_command(
    tmp_path, monkeypatch, capsys
):
    """Each run was stopped halfway: its last trials were too long for the model's context."""
    shutil.copy(FIXTURES / "store_3_every_source.sqlite", tmp_path / "runs.sqlite")
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    Path("edges.csv").write_text("source,target,weight\nAnn,Bob,3\nBob,Cy,2\n")
    Path("asked.csv").write_text("question,answer\nHow many friends has Bob?,2\nIs Cy here?,yes\n")
    before = {run.name: (trial_table(run), run.too_long) for run in list_runs(open_store())}
    commands = [
        "bench generated --graphs 2 --sizes 6 7 --tasks degree --seed 3",
        "bench own --file edges.csv --tasks degree --questions 2",
        "bench asked --file edges.csv --questions-file asked.csv",
        "probe --name probe --edges 10 --questions 4 --graphs 1 --ask swapped --seed 2",
    ]
    with MockServer(lambda messages: "Yes" if "Yes" in messages[-1]["content"] else "2") as server:
        assert [main([*each.split(), "--server", server.url]) for each in commands] == [0] * 4
        assert len(server.chats) == sum(too_long for _, too_long in before.values()) == 8
    for run in list_runs(open_store()):
        table, earlier = trial_table(run), before[run.name][0].query("status == 'ok'")
        assert (run.unanswered, len(earlier)) == (0, 2)
        assert table.loc[earlier.index].equals(earlier)
        assert table.method.tolist() == [
            load_trial(run, trial).layout.method.key for trial in table.index
        ]
    Path("asked.csv").write_text("question,answer\nHow many friends has Bob?,1\nIs Cy here?,yes\n")
    assert main(commands[2].split()) == 2
    assert "other graphs, questions or truths" in capsys.readouterr().err


@pytest.mark.parametrize("stored_as", ["store", "export"])
def test_a_diagnosed_log_of_format_4_opens_whole(stored_as, tmp_path, monkeypatch):
    """Two rows have their own messages, and the third has a graph with a described edge."""
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path))
    if stored_as == "store":
        shutil.copy(FIXTURES / "store_4.sqlite", tmp_path / "runs.sqlite")
    else:
        assert main(["import", str(FIXTURES / "export_4.jsonl")]) == 0
    trials, run = load_run("log").set_index(["sample", "method"]), find_run(open_store(), "log")
    noted, overruled = trials.loc["a", "logged"], trials.loc["b", "logged"]
    assert (len(trials), noted.topic, noted.position) == (9, "boats", 0.5)
    assert (noted.note, noted.tag, noted.verdict) == ("seen twice", "middle", "position")
    assert (overruled.exact, overruled.machine_exact) == (True, False)
    backwards, described = (trials.loc[key].trial for key in [("a", "backwards"), ("c", "raw")])
    system, _ = load_trial(run, backwards).attempt.exchanges[0].prompt.messages
    assert system["content"] == "Bob -> likes -> Dee\nCy -> owns -> Ark\nAnn -> knows -> Bob"
    assert load_trial(run, described).graph.edges[0].description == "They met at sea."
