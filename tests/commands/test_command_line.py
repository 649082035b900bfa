import json
import subprocess
import sys

import pytest

from graphinsight_core.cli import main
from tests.mock_server import MockServer

TRIAL_FIELDS = {
    *("graph", "task", "question", "method", "prompt", "reply", "answer", "truth"),
    *("score", "exact", "status", "answer_retrieved"),
}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "town.csv").write_text("source,target,weight,km\na,b,2,7\nc,b,3,8\nb,d,1,9\n")

    def ran(line):
        status = main(line.split())
        printed = capsys.readouterr()
        return status, printed.out, printed.err

    return ran


def test_inspect_gives_the_receipt_and_takes_overrides(run):
    assert "4 nodes, 3 edges, undirected, weighted" in run("inspect town.csv")[1]
    read = json.loads(run("inspect town.csv --json --directed --weight km")[1])
    assert (read["directed"], read["weight"], read["weight_sum"]) == (True, "km", 24)
    assert (
        "From node b to node a;"
        in run("inspect town.csv --source target --target source --unweighted")[1]
    )


def test_describe(run):
    assert run("describe town.csv --method raw")[1].splitlines()[:2] == [
        "This is an undirected graph with the following edges:",
        "From node a to node b with weight 2;",
    ]
    sentences = json.loads(run("describe town.csv --alpha 4.5 --beta 10.5 --json")[1])["sentences"]
    assert [sentence["region"] for sentence in sentences] == ["head", "middle", "tail"]
    assert sentences[0] == {"source": "b", "target": "a", "weight": 2} | {
        "block": "b",
        "region": "head",
        "stored": True,
    }


def test_ask_compares_methods(run):
    with MockServer(reply=lambda messages: "3" if "facts" in str(messages) else "2") as server:
        line = f"ask town.csv --task degree --nodes b --server {server.url}"
        status, out, _ = run(f"{line} --methods raw graphinsight --json")
        assert "raw: Wrong" in run(line)[1]
    raw, improved = json.loads(out)
    assert status == 0
    assert raw.keys() >= TRIAL_FIELDS
    assert (raw["answer"], raw["truth"], raw["exact"], raw["answer_retrieved"]) == (
        2,
        3,
        False,
        False,
    )
    assert (improved["score"], improved["answer_retrieved"]) == (1, True)


def test_a_refused_key_is_unscored_exits_with_1_and_is_not_printed(run, monkeypatch):
    monkeypatch.setenv("GRAPHINSIGHT_API_KEY", "sk-wrong-key")
    with MockServer(api_key="another") as server:
        status, out, err = run(f"ask town.csv --task node_count --server {server.url} --json")
    assert (status, [trial["score"] for trial in json.loads(out)]) == (1, [None, None])
    assert "key" in err
    assert "sk-wrong-key" not in out + err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect absent.csv", "absent.csv"),
        ("inspect town.csv --weight miles", "miles"),
        ("describe town.csv --method magic", "magic"),
        ("describe town.csv --alpha 120", "alpha"),
        ("describe town.csv --alpha much", "much"),
        ("ask town.csv --task degree --nodes z", "'z'"),
        ("ask town.csv", "--task"),
        ("frobnicate", "frobnicate"),
        ("--server.nonsense 1", "nonsense"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(run, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_name_cannot_work_the_terminal(run, tmp_path):
    (tmp_path / "odd.json").write_text(json.dumps([{"source": "a\x1b[2J", "target": "b"}]))
    status, out, _ = run("describe odd.json")
    assert status == 0
    assert "\x1b" not in out


def test_describing_a_graph_loads_neither_a_model_nor_the_app():
    script = (
        "import sys; from graphinsight_core.cli import main; main(['describe', 'paper']);"
        "sys.exit(' '.join({'torch', 'transformers', 'streamlit', 'openai'} & {*sys.modules}) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
