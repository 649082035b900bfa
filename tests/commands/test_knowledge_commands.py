"""Relations, encodings and one's own questions, from the commands to the store and back."""

import io
import json
from pathlib import Path

import pytest

import graphinsight_core as gi
from graphinsight_core.cli import main
from graphinsight_core.evaluation.diagnosis import diagnose
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import get_run
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer
from tests.readers.helpers import graphrag_index

TESTS = Path(__file__).parent.parent
LABELLED = TESTS / "fixtures" / "labelled"
TRIPLES = str(LABELLED / "head_tail.csv")
QUESTIONS = """question,answer,evidence
What does the otter eat?,perch,otter perch
Is the heron a fish?,no,
"""


@pytest.fixture
def command(store, capsys, monkeypatch):
    def run(*words, status=0):
        assert main(words) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    with MockServer(lambda messages: "river") as server:
        monkeypatch.setenv("GRAPHINSIGHT_SERVER", server.url)
        yield run


def test_inspect_describe_and_ask_show_relations_in_any_encoding(command):
    assert json.loads(command("inspect", TRIPLES, "--json"))["relations"][0] == "eats"
    assert "(otter, eats, perch)" in command("describe", TRIPLES, "--encoding", "triples")
    asked = ("--task", "objects", "--nodes", "otter", "--via", "lives_in", "--encoding", "yaml")
    trials = json.loads(command("ask", TRIPLES, *asked, "--json"))
    assert [(t["method"], t["encoding"], t["exact"]) for t in trials] == [
        ("raw", "yaml", True),
        ("graphinsight", "yaml", True),
    ]
    assert "No encoding is called" in command("describe", TRIPLES, "--encoding", "xml", status=2)


def test_columns_that_can_be_read_two_ways_name_the_flags_that_settle_them(command):
    file = str(LABELLED / "train2id.txt")
    assert "--relation" in command("inspect", file, status=2)
    assert "Relation: column 3" in command("inspect", file, "--relation", "3")
    assert "Weight: column 3" in command("inspect", file, "--source", "1", "--target", "2")


def test_own_questions_in_two_encodings_are_run_exported_and_diagnosed(command, store, tmp_path):
    (file := tmp_path / "questions.csv").write_text(QUESTIONS)
    flags = ("--file", TRIPLES, "--questions-file", str(file), "--encoding", "incident", "turtle")
    printed = command("bench", "own", *flags)
    assert printed.index("kind: a node; answer: perch") < printed.index("8 of 8 trials")
    assert "edges, suggested" in printed and "Score by encoding" in printed
    exported = command("export", "own")
    assert json.loads(exported.partition("\n")[0])["version"] == 4
    for run in (get_run(store, "own"), import_run(store, io.BytesIO(exported.encode()))):
        trial = load_trial(run, 3)
        assert (trial.graph, trial.verdict) == (gi.read_graph(TRIPLES), "Wrong")
        assert (trial.layout.method.key, trial.question.evidence) == ("graphinsight@turtle", (0,))
    alone = ScriptedModel(lambda prompt: "river" if "heron" in prompt.text else "perch")
    assert diagnose(alone, trial).verdict == "distracted"
    file.write_text(QUESTIONS.replace("no,", "yes,"))
    assert "other settings" in command("bench", "own", *flags, status=2)


def test_a_knowledge_graph_gets_its_tasks_and_an_own_order_any_encoding(command):
    mine = gi.Method("mine", lambda graph: graph.edges[::-1])
    isles = [example_graph("archipelago")]
    trials = gi.run("kg", graphs=isles, methods=[mine, "calibrated", "lookup"], encoding=["json"])
    assert {"objects", "two_hops", "degree"} <= {*trials.task}
    assert {*zip(trials.method, trials.encoding, strict=True)} == {
        ("mine", "json"),
        ("calibrated", "json"),
        ("lookup", "sentences"),
    }
    assert "mine · JSON" in command("runs", "kg")


@pytest.mark.parametrize("file", ["karate", "archipelago"])
def test_a_probe_on_ones_own_graph(command, store, file):
    flags = ("--questions", "30", "--graphs", "2", "--encoding", "incident", "--name", "own")
    curve = json.loads(command("probe", "--file", file, *flags, "--json"))
    graph, asked = example_graph(file), load_trial(get_run(store, "own"), 0).graph
    assert curve["edges"] == len(graph.edges) and asked.edges != graph.edges
    kept = 3 if graph.weighted else 2
    assert sorted(e[:kept] for e in asked.edges) == sorted(e[:kept] for e in graph.edges)


def test_an_export_of_version_2_still_opens(store):
    with (TESTS / "store" / "fixtures" / "export_2.jsonl").open("rb") as file:
        trial = load_trial(import_run(store, file), 0)
    assert (trial.graph.edges[0].relation, trial.graph.types) == ("eats", ("mammal", ""))
    assert (trial.layout.method.key, trial.question.truth) == ("raw@turtle", "perch")


def test_a_graphrag_folders_descriptions_reach_the_store_an_export_and_an_import(
    command, store, tmp_path
):
    (folder := tmp_path / "output").mkdir()
    for name, content in graphrag_index().items():
        (folder / name).write_bytes(content)
    assert "Node description: description" in command("inspect", str(folder))
    assert "Skelda" not in command("describe", str(folder), "--no-description")
    asked = ("--tasks", "degree", "--questions", "1", "--methods", "graphinsight")
    command("bench", "index", "--file", str(folder), *asked)
    exported = command("export", "index")
    for run in (get_run(store, "index"), import_run(store, io.BytesIO(exported.encode()))):
        graph = load_trial(run, 0).graph
        assert graph.description_of("IRA VOSS") == "A ferry captain, born in Skelda."
        assert graph.edges[3].description == "Ira Voss lives in Port Elva."
    header, _, trials = exported.partition("\n")
    damaged = header.replace('"A market in January."', '"A market", "in January."', 1)
    with pytest.raises(gi.InputError, match="lacks some of its descriptions"):
        import_run(store, io.BytesIO(f"{damaged}\n{trials}".encode()))


def test_a_question_about_a_file_names_its_flags(command):
    file = str(TESTS / "fixtures" / "pipelines" / "first_row.csv")
    assert "--header or --no-header" in command("inspect", file, status=2)
    assert "6 edges" in command("inspect", file, "--no-header")
