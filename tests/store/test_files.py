import csv
import gzip
import io
import json
import random

import pandas as pd
import pytest

from benchmarks.record import generated
from graphinsight_core import Edge, Graph, InputError
from graphinsight_core.commands.graphs import trial_json
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.evaluation.runs import create_run
from graphinsight_core.store.database import open_store
from graphinsight_core.store.exports import csv_lines
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.remarks import set_diagnosis, set_remark
from graphinsight_core.store.runs import get_run, list_runs
from graphinsight_core.store.table import trial_table
from tests.fakes import ScriptedModel
from tests.small_runs import SMALL, answer_run, exported, finished_run, for_own_graphs


@pytest.fixture
def run(store):
    return finished_run(store, graphs=2)


@pytest.fixture
def clean(tmp_path):
    return open_store(tmp_path / "clean")


def as_file(lines):
    return io.BytesIO("\n".join(map(json.dumps, lines)).encode())


@pytest.mark.parametrize(
    "send", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")]
)
def test_an_import_is_the_same_run(run, clean, send):
    set_remark(run, 2, note="Ünï\ncode", tag="t")
    set_diagnosis(run, 5, {"replies": ["3"]})
    imported = import_run(clean, io.BytesIO(send(exported(run).read())))
    assert (imported.imported, imported.finished, imported.created) == (True, True, run.created)
    assert exported(imported).read() == exported(run).read()
    assert load_trial(imported, 7) == load_trial(run, 7)
    pd.testing.assert_frame_equal(trial_table(imported), trial_table(run))


def test_a_line_has_the_fields_that_ask_prints(run):
    for number, line in enumerate([*map(json.loads, exported(run))][1:]):
        printed = json.loads(json.dumps(trial_json(load_trial(run, number))))
        for key in ("graph", "task", "question", "method", "prompt", "reply", "answer", "truth"):
            assert line[key] == printed[key]
        for key in ("score", "exact", "status", "answer_retrieved"):
            assert line[key] == printed[key]


def test_a_name_in_use_is_not_overwritten(run, store):
    assert import_run(store, exported(run)).name == "small-2"
    assert get_run(store, "small") == run


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: lines.clear(), "empty"),
        (lambda lines: lines.pop(0), "not a run exported"),
        (lambda lines: lines.pop(), "should hold 16 trials, but has 15"),
        (lambda lines: lines.append(lines[1]), "line 18: it repeats"),
        (lambda lines: lines[0].update(version=5, run=None), "version 5, from a newer"),
        (lambda lines: lines[3].update(score=0.123), "line 4: its score is missing or was changed"),
        (lambda lines: lines[3].update(prompt="x" + lines[3]["prompt"]), "prompt was changed"),
        (lambda lines: lines[2]["record"].update(score=float("nan")), "line 3: it holds NaN"),
        (lambda lines: lines[2]["edge_order"].pop(), "edge order"),
        (lambda lines: lines[0]["run"]["variants"][0].update(method="x"), "No method is called"),
        (lambda lines: lines[0]["dataset"]["graphs"][0]["nodes"].pop(0), "missing node"),
    ],
)
def test_a_damaged_file_is_refused_whole(run, clean, spoil, message):
    lines = [*map(json.loads, exported(run))]
    spoil(lines)
    with pytest.raises(InputError, match=message):
        import_run(clean, as_file(lines))
    assert list_runs(clean) == []


@pytest.mark.parametrize("send", [bytes, gzip.compress])
def test_a_file_cut_anywhere_is_refused(run, clean, send):
    whole = send(exported(run).read())
    for end in range(1, len(whole) - 2, len(whole) // 15):
        with pytest.raises(InputError):
            import_run(clean, io.BytesIO(whole[:end]))


def test_any_wrong_value_is_refused_or_harmless(run, clean):
    rng, text = random.Random(0), exported(run).read()
    for _ in range(150):
        lines = [*map(json.loads, text.splitlines())]
        parent, key = lines, rng.choice([0, 8])
        while isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.9:
            parent = parent[key]
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = rng.choice([None, -1, 10**400, 1.5, "\ud800", "", [], [[]], {}, True])
        try:
            imported = import_run(clean, as_file(lines))
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert trial_json(load_trial(imported, 7))
            assert exported(imported).read()
            assert len(trial_table(imported)) == 16


def test_csv_holds_no_formula(store):
    graph = Graph.from_edges([Edge("=1+1", "@x", -2)], name="+file\udce9")
    model = ScriptedModel(lambda prompt: ' =HYPERLINK("x"),\n-2')
    settings = generated(tasks=("max_weight", "top_second_neighbor"), methods=SMALL.methods)
    run = answer_run(
        create_run(store, "a", for_own_graphs(settings, [graph]), model.info, [graph]), model
    )
    set_remark(run, 0, note="-note", tag="\t=tag")
    row = next(csv.DictReader(io.StringIO("".join(csv_lines(run)))))
    assert (row["graph"], row["note"], row["tag"]) == ("'+file?", "'-note", "'\t=tag")
    assert (row["reply"], row["truth"]) == ("'" + "\n".join([' =HYPERLINK("x"),\n-2'] * 2), "-2")
