import json
import subprocess
import sys

import pytest

from graphinsight_core.cli import main
from graphinsight_core.graphs.readers import read_file
from graphinsight_core.store.runs import list_runs
from tests.mock_server import MockServer

FIRST = "bench first --graphs 2 --sizes 8 12 --tasks degree has_edge --methods raw bfs --seed 3"


@pytest.fixture
def server(store, monkeypatch):
    with MockServer(
        lambda messages: "No" if "Yes or No" in messages[-1]["content"] else "3"
    ) as server:
        monkeypatch.setenv("GRAPHINSIGHT_SERVER", server.url)
        yield server


@pytest.fixture
def call(server, capsys):
    return lambda line, *more: (main([*line.split(), *map(str, more)]), *capsys.readouterr())


def test_from_a_run_to_an_import_on_a_clean_store(call, server, tmp_path, monkeypatch):
    status, out, _ = call(FIRST)
    assert (status, "8 trials" in out, "Exact match" in out) == (0, True, True)
    assert call(FIRST)[0] == call("bench first")[0] == 0
    assert len(server.chats) == 8
    export = call("export first")[1]
    assert len(export.splitlines()) == len(call("export first --csv")[1].splitlines()) == 9
    (tmp_path / "first.jsonl").write_text(export)
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path / "clean"))
    assert call("import", tmp_path / "first.jsonl")[0] == 0
    (listed,) = json.loads(call("runs --json")[1])
    assert (listed["name"], listed["done"], listed["imported"]) == ("first", 8, True)
    assert call("runs first --delete")[0] == 0
    assert "No run is stored" in call("runs")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (FIRST.replace("--seed 3", "--seed 0"), "seed 3, not 0"),
        (f"{FIRST} --gamma 50", "gamma 80, not 50"),
        (f"{FIRST} --model another", "answered by mock-model"),
        ("bench b --preset tast", "No preset is called"),
        ("bench b --sizes 60 15", "largest size"),
        ("bench b --file karate --graphs 2", "not for --file"),
        ("bench b --directed", "need --file"),
        ("bench b --concurrency 0", "at least 1"),
        ("export frist", "No run is called 'frist': first."),
        ("import missing.jsonl", "cannot be read"),
        ("runs --delete", "Name the run"),
    ],
)
def test_bad_input_gets_one_line(call, line, message):
    call(FIRST)
    status, _, error = call(line)
    assert (status, message in error, error.count("\n")) == (2, True, 1)


def test_an_estimate_starts_nothing(call, server, store):
    assert "10,400 questions, 104,000 trials" in call("bench big --preset paper --estimate")[1]
    assert (list_runs(store), server.chats) == ([], [])


def test_a_run_on_a_file_keeps_the_graph_but_not_its_path(call, tmp_path):
    (file := tmp_path / "friends.csv").write_text("source,target\nAnn,Bob\nBob,Cy\n")
    assert call("bench own --tasks degree --questions 3 --file", file)[0] == 0
    export = call("export own")[1]
    assert ("Ann" in export, tmp_path.name in export, export.count("\n")) == (True, False, 7)


def test_a_run_reads_its_file_as_the_flags_say(call, tmp_path):
    (file := tmp_path / "roads.csv").write_text("source,target,km,toll\nA,B,70,2\nB,C,90,3\n")
    assert call("bench own --tasks max_weight --weight toll --file", file)[0] == 0
    assert json.loads(call("export own")[1].splitlines()[1])["truth"] == 3


def test_a_failing_server_exits_with_1(call, server):
    server.fail_always(401)
    status, _, error = call(FIRST)
    assert (status, "key" in error, len(server.chats) <= 16) == (1, True, True)


def test_the_store_and_other_commands_load_no_heavy_library():
    code = (
        "import sys, graphinsight_core.cli, graphinsight_core.evaluation.runs;"
        "print({'pandas', 'scipy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "command",
    ["describe {}", "ask {} --task node_count --methods lookup", "bench b --file {} --estimate"],
)
def test_what_the_reader_assumed_goes_to_standard_error(command, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path))
    (file := tmp_path / "blank.csv").write_text("source,target,weight\na,b,2\nb,c,\nc,d,3\n")
    assert main([word.format(file) for word in command.split()]) == 0
    printed, notes = capsys.readouterr(), read_file(file).receipt.notes
    assert any("weight" in note for note in notes)
    assert all(note in printed.err and note not in printed.out for note in notes)
