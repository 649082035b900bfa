"""From the user's file to a decision, by the commands and from Python."""

import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import graphinsight_core as gi
from graphinsight_core.cli import main
from graphinsight_core.datasets.samples_file import SampleOptions, read_samples, samples_from
from graphinsight_core.graphs.readers.refusals import LIMITS
from graphinsight_core.store.runs import list_runs
from tests.datasets import logs, pipelines
from tests.evaluation.test_big_inputs import calls
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer

PUBLISHED = Path(__file__).parents[3] / "shared" / "published"
TRIPLES = [["Ann", "knows", "Bob"], ["Bob", "lives in", "Elm"]]
ASKED = {"graph": TRIPLES, "question": "Where does Bob live?", "answer": "Elm"}


@pytest.fixture
def call(store, capsys):
    return lambda line, *more: (main([*line.split(), *map(str, more)]), *capsys.readouterr())


@pytest.fixture
def log(tmp_path):
    return logs.write(tmp_path / "log.jsonl", logs.rows(44, lacking=4))


def read(*rows, **options):
    return read_samples(json.dumps(rows).encode(), SampleOptions(**options)).samples


def test_a_log_is_graded_with_no_model_and_the_two_faults_are_told_apart(call, log):
    status, out, _ = call("bench a --model no/such-model --samples", log)
    assert status == 0
    assert (
        "In 44 prompts, facts were found by the pattern {source} -> {relation} -> {target}" in out
    )
    assert "32 of 44 answers were wrong. In 4 the evidence was not in the prompt" in out
    assert "in 28 the evidence was there and was missed" in out
    assert "is a correlation" in out
    assert "100% come from the first or last tenth" in out
    trials = gi.load_run("a")
    assert trials["sample"].tolist() == [f"q{n}" for n in range(44)]
    assert trials.groupby("team")["exact"].sum().to_dict() == {"a": 6, "b": 6}
    assert trials["position"][:20].tolist() == [(n + 0.5) / 20 for n in range(20)]
    assert (set(trials["model"]), trials["position"][40:].isna().all()) == ({"ends"}, True)


def test_a_stand_in_gets_each_prompt_to_the_letter_and_its_errors_are_traced_to_position(call, log):
    given = [row["messages"] for row in logs.rows(44, lacking=4)]
    with MockServer(logs.reads_the_ends) as server:
        assert call(f"bench a --methods raw --server {server.url} --samples", log)[0] == 0
        assert sorted(map(str, given)) == sorted(str(chat["messages"]) for chat in server.chats)
        assert not any("stop" in chat or "continue_final_message" in chat for chat in server.chats)
        assert call(f"diagnose a --most 5 --server {server.url}")[0] == 0
        assert (gi.load_run("a")["verdict"] != "").sum() == 5
        status, out, _ = call(f"diagnose a --server {server.url}")
        sent, server.requests = server.chats, []
        assert (call(f"diagnose a --server {server.url}")[1], server.chats) == (out, [])
    assert Counter(gi.load_run("a")["verdict"]) == {"position": 28, "not_in_prompt": 4, "": 12}
    assert (status, "Position is to blame" in out, "fixed 28 of 28" in out) == (0, True, True)
    assert ("improve the retriever" in out, "wrote the log" in out) == (True, False)
    for system, _ in (chat["messages"] for chat in sent):
        lines = system["content"].split("\n")
        assert (lines[:2], len(lines)) == (["Answer from these facts.  \r", "\r"], 24)
        assert lines[-2:] == ["", "Be brief. "]


def test_a_flat_reader_is_not_said_to_have_lost_the_position(store):
    gi.run("a", samples=logs.rows(100), methods=["raw"], model=logs.flat)
    found = gi.diagnose("a", model=logs.flat)
    assert len(found) > 30
    assert (found["verdict"] == "position").mean() < 0.1
    assert found.attrs["decision"].startswith("Decision: leave the order as it is")


def test_another_models_experiments_on_a_log_say_so(store, log):
    gi.run("a", samples=log, methods=["logged"])
    found = gi.diagnose("a", model=logs.reads_all)
    assert Counter(found["verdict"]) == {"not_repeated": 28, "not_in_prompt": 4}
    assert "reads_all, which is not the model that wrote the log (ends)" in found.attrs["decision"]


@pytest.mark.parametrize("pipeline", pipelines.PIPELINES)
def test_every_order_sends_the_users_own_characters(store, pipeline):
    messages, facts, ends = pipeline()
    row = {"messages": [{"role": r, "content": c} for r, c in messages], "answer": ends[0][1]}
    sent, backwards = [], gi.Method("backwards", lambda graph: graph.edges[::-1])
    methods = ["raw", backwards, "reorder_only", "shuffled", "bfs"]
    model = lambda messages: sent.append(messages) or ends[0][1]  # noqa: E731
    trials = gi.run("a", samples=[row | {"kind": "node"}], methods=methods, model=model)
    assert (trials["exact"].all(), len(sent), sent[0]) == (True, 5, row["messages"])
    for text in trials["prompt"]:
        assert sorted(text) == sorted(trials["prompt"][0])
        assert all(fact in text for fact in facts)
    assert sorted(facts, key=trials["prompt"][1].index) == facts[::-1]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--methods graphinsight", "looks facts up and repeats them"),
        ("--methods scan", "asks questions of its own"),
        ("--methods cot", "adds words of its own"),
        ("--methods raw --encoding json", "writes the facts in another way"),
        ("--tasks degree", "takes the place of tasks"),
        ("--fact (.*)", "needs the slots"),
    ],
)
def test_what_cannot_apply_to_a_prompt_says_why(call, log, store, flags, cause):
    status, _, error = call(f"bench a {flags} --samples", log)
    assert (status, cause in error, error.count("\n"), list_runs(store)) == (2, True, 1, [])


def test_a_prompt_with_no_facts_is_graded_and_cannot_be_diagnosed(call, tmp_path):
    rows = [{"question": "Who wrote Emma?", "answer": "Austen"}, *logs.rows(2)]
    file = logs.write(tmp_path / "a.jsonl", rows)
    with MockServer(lambda messages: "Dickens") as server:
        line = f"bench a --methods raw reorder_only --server {server.url} --samples"
        assert "No fact was found in 1 prompt" in call(line, file)[1]
        assert "cannot be diagnosed" in call(f"diagnose a --server {server.url}")[1]
    assert gi.load_run("a")["exact"].tolist()[:2] == [False, False]
    (tmp_path / "out.jsonl").write_text(call("export a")[1])
    assert call("import", tmp_path / "out.jsonl")[0] == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": None}, "It has no answer"),
        ({"question": None}, "no question"),
        ({"kind": "colour"}, "No kind of answer"),
        ({"prompt": "Hello"}, "both a graph and a prompt"),
        ({"graph": [["Ann"]]}, ""),
        ({"graph": "missing.csv"}, "missing.csv"),
        ({"graph": None, "messages": "Hello"}, "list of objects"),
        ({"graph": None, "messages": [{"role": "user"}]}, "message 1 needs a role"),
        ({"graph": None, "messages": [{"role": "assistant", "content": "a"}]}, "field `reply`"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(call, store, tmp_path, change, cause):
    file = logs.write(tmp_path / "a.jsonl", [ASKED, ASKED, ASKED | change])
    status, _, error = call("bench a --samples", file)
    assert (status, "line 3" in error, cause in error, list_runs(store)) == (2, True, True, [])


def test_an_upload_cannot_name_a_file_of_the_servers(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nAnn,Elm\n")
    with pytest.raises(gi.InputError, match="an upload cannot use"):
        read(ASKED | {"graph": str(tmp_path / "edges.csv")})
    assert read(ASKED | {"graph": "edges.csv"}, folder=tmp_path)[0].graph.nodes == ("Ann", "Elm")


@pytest.mark.parametrize("suffix", ["jsonl", "json", "keyed.json", "csv", "tsv", "xlsx", "parquet"])
def test_every_format_gives_the_same_samples(store, tmp_path, suffix):
    rows = [ASKED | {"id": "a", "reply": "Elm"}, ASKED | {"id": "b", "reply": "Ann"}]
    file, flat = tmp_path / f"a.{suffix}", pd.DataFrame(rows).assign(graph=json.dumps(TRIPLES))
    {
        "jsonl": lambda: logs.write(file, rows),
        "json": lambda: file.write_text(json.dumps(rows, indent=1)),
        "keyed.json": lambda: file.write_text(json.dumps({row.pop("id"): row for row in rows})),
        "csv": lambda: flat.to_csv(file, index=False),
        "tsv": lambda: flat.to_csv(file, index=False, sep="\t"),
        "xlsx": lambda: flat.to_excel(file, index=False),
        "parquet": lambda: pd.DataFrame(rows).to_parquet(file),
    }[suffix]()
    trials = gi.run("a", samples=file)
    assert trials[["sample", "exact", "edges"]].values.tolist() == [["a", True, 2], ["b", False, 2]]


def test_a_dataframe_with_gaps_and_a_ragas_table_are_read(store):
    rows = [
        ASKED | {"ground_truth": "Elm", "answer": "Ann", "cost": 0.5},
        ASKED | {"ground_truth": "Elm"},
    ]
    trials = gi.run("a", samples=pd.DataFrame(rows))
    assert trials[["reply", "exact"]].values.tolist() == [["Ann", False], ["Elm", True]]
    assert trials["cost"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("evidence", "edges", "is_lacking"),
    [
        ("Ann -> knows -> Bob; Bob -> lives in -> Elm", (0, 1), False),
        ([["Bob", "lives_in", "Elm"]], (1,), False),
        (["Bob", "lives in", "Elm"], (1,), False),
        ("Bob -> was born in -> Elm", (), True),
        (["Ann -> knows -> Bob", "Bob -> lives in -> Oak"], (), True),
        ("Bob moved there in May.", (), False),
    ],
)
def test_given_evidence_is_found_among_the_facts_or_is_lacking(evidence, edges, is_lacking):
    facts = "Ann -> knows -> Bob\nBob -> lives in -> Elm\n\nBob moved there in May.\nWhere is Bob?"
    (sample,) = read({"prompt": facts, "answer": "Elm", "evidence": evidence})
    assert (sample.question.evidence, sample.question.lacks_evidence) == (edges, is_lacking)


def test_a_pattern_writes_a_rows_graph(store):
    trials = gi.run(
        "a",
        samples=[ASKED],
        fact="{source} ={relation}=> {target}",
        methods=["raw"],
        model=lambda prompt: "Elm",
    )
    assert "\nAnn =knows=> Bob\nBob =lives in=> Elm\n" in trials["prompt"][0]
    with pytest.raises(gi.InputError, match=r"has \{weight\}, which the graph lacks"):
        gi.run("b", samples=[ASKED], fact="{source} {target} {weight}")


def test_ten_times_the_rows_are_about_ten_times_the_work_up_to_a_limit(store, monkeypatch):
    def work(count):
        rows = [*logs.rows(count)]
        return calls(lambda: samples_from(rows, SampleOptions()))

    assert work(300) <= 12 * work(30)
    monkeypatch.setattr("graphinsight_core.datasets.rows.MAX_SAMPLES", 2)
    with pytest.raises(gi.InputError, match="1 to 2 samples, and there are 3"):
        read({}, {}, {})


def test_a_diagnosed_log_survives_export_and_import_whole(call, log, tmp_path):
    gi.run("a", samples=log, methods=["logged", "reorder_only"], model=logs.reads_the_ends)
    gi.diagnose("a", model=logs.reads_the_ends, most=6)
    (tmp_path / "a.jsonl").write_text(exported := call("export a")[1])
    assert call("import --name b", tmp_path / "a.jsonl")[0] == 0
    assert call("export b")[1] == exported.replace('"name":"a"', '"name":"b"', 1)
    assert gi.load_run("a").equals(gi.load_run("b"))
    assert next(csv.DictReader(call("export b --csv")[1].splitlines()))["team"] == "a"


def test_two_runs_are_compared_question_by_question(call, log):
    gi.run("a", samples=log)
    shorter = [*logs.rows(44)][:40]
    for row in shorter:  # a second version of the pipeline, which retrieves one fact fewer
        row["messages"][0]["content"] = row["messages"][0]["content"].replace("x9 ->", "x99 ->")
    gi.run("b", samples=shorter, methods=["raw"], model=logs.reads_all)
    pairs = gi.compare("a", "b")
    assert (len(pairs), pairs["differs"].sum()) == (40, 26)
    assert pairs.attrs["difference"]["raw"]["mean"] == pytest.approx(26 / 40)
    first = pairs[pairs["differs"]].iloc[0]
    assert (first["sample"], first["reply_b"], first["case_a"]) == (
        "q3",
        first["truth"],
        "errors?run=a&case=3",
    )
    out = call("compare a b")[1]
    assert ("+0.65 (+0.50 to +0.80)" in out, first["reply_a"] in out) == (True, True)
    assert "95%. That is more than noise." in out
    gi.run("c", samples=[ASKED | {"reply": "Elm"}])
    assert "no question in common" in call("compare a c")[2]


def test_a_report_has_tables_figures_and_settings_of_several_runs(call, log, tmp_path):
    gi.run("$a_1$", samples=log)
    gi.run("=b", samples=log, methods=["raw", "shuffled"], model=logs.reads_the_ends)
    out = tmp_path / "paper"
    assert call("report $a_1$ =b --out", out)[0] == 0
    scores = pd.read_csv(out / "scores.csv")
    assert scores[["Run", "Method"]].values.tolist()[::3] == [
        ["$a_1$", "Logged"],
        ["'=b", "Shuffled"],
    ]
    assert r"\$a\_1\$" in (out / "scores.tex").read_text()
    assert pd.read_csv(out / "positions.csv")["mean"].tolist()[:5] == [0.75, 0, 0, 0, 0.75]
    assert pd.read_csv(out / "differences.csv")["Measure"].tolist() == [
        "Paper's score",
        "Exact match",
    ]
    assert "$a_1$" in (out / "scores.svg").read_text()
    assert (out / "positions.pdf").read_bytes().startswith(b"%PDF")
    settings = json.loads((out / "settings.json").read_text())
    assert [each["settings"]["methods"] for each in settings] == [["logged"], ["raw", "shuffled"]]


@pytest.mark.skipif(
    not PUBLISHED.exists(), reason="the published files are not beside the checkout"
)
def test_graphqas_published_replies_are_graded_with_no_model(store):
    words = [
        "bench",
        "q",
        "--samples",
        str(PUBLISHED / "graphqa-qwen7b.jsonl"),
        "--methods",
        "logged",
    ]
    code = f"import sys, graphinsight_core.cli as c; c.main({words}); print('torch' in sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert out.endswith("False\n")
    listing = gi.load_run("q").query("task == 'connected_nodes'")
    assert (listing["exact"].sum(), len(listing), "58 of 150" in out) == (58, 150, True)
    assert "listed 99% of the time when the asked node is written first" in out
    assert ("and 0.52 when second" in out, "Order is confounded" in out) == (True, True)


def test_a_reply_that_gives_no_answer_is_diagnosed_too(store):
    def modest(messages):
        reply = logs.reads_the_ends(messages)
        return reply if reply == logs.reads_all(messages) else "Sorry, I cannot tell from that."

    gi.run("a", samples=[row | {"reply": modest(row["messages"])} for row in logs.rows(20)])
    model = ScriptedModel(lambda p: modest(p.as_dicts()) if p.messages else "I cannot.")
    assert Counter(gi.diagnose("a", model=model)["verdict"]) == {"position": 14}


def test_a_small_parquet_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes of cells", 10**6)
    data = pd.DataFrame([{"prompt": "word " * 2000, "answer": "yes"}] * 200).to_parquet()
    assert len(data) < 10**5
    with pytest.raises(gi.InputError, match="more than 1,000,000 bytes of cells"):
        read_samples(data, SampleOptions())
