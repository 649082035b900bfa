import asyncio
import csv
import io
import json
import re
import signal
import threading
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import graphinsight_core as gi
from graphinsight_core import InputError
from graphinsight_core.cli import main
from graphinsight_core.evaluation.diagnosis import diagnose
from graphinsight_core.evaluation.replay import load_trial
from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.models.protocol import Completion
from graphinsight_core.store.database import open_store
from graphinsight_core.store.imports import import_run
from graphinsight_core.store.runs import get_run, list_runs
from graphinsight_core.ui.benchmark.views import VIEWS
from tests.fakes import ScriptedModel
from tests.mock_server import MockServer
from tests.small_runs import exported

CHECKOUT = Path(__file__).parents[2]
GRAPHS = [gi.Graph.from_networkx(each) for each in (nx.karate_club_graph(), nx.wheel_graph(12))]
BACKWARDS = gi.Method("backwards", lambda g: [(v, u, weight) for u, v, weight in g.edges[::-1]])
DOWN = Completion("", "error", note="It is down.")

pytestmark = pytest.mark.usefixtures("store")


def run(model=None, **changes):
    asked = {"graphs": GRAPHS, "tasks": ["degree"], "questions": 5, "methods": ["raw", BACKWARDS]}
    return gi.run("mine", model=model or ScriptedModel(lambda prompt: "3"), **asked | changes)


def test_the_guides_examples_run(capsys):
    blocks = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text("utf-8"), re.S
    )
    names = {}
    with MockServer(lambda messages: "1") as server:
        exec("".join(blocks).replace("http://localhost:8000", server.url), names)
    assert names["grade"].exact
    assert names["trials"].method.value_counts().to_dict() == {"raw": 5, "heaviest_first": 5}
    assert "10 of 10 trials" in capsys.readouterr().err


def test_the_table_has_a_row_a_trial_and_what_both_exports_say(capsys):
    trials = run(tasks=["has_edge", "degree", "neighbor_pairs"], questions=6, gamma=np.float32(50))
    main(["export", "mine"])
    lines = [*map(json.loads, capsys.readouterr().out.splitlines())][1:]
    main(["export", "mine", "--csv"])
    assert set(next(csv.reader(io.StringIO(capsys.readouterr().out)))) < set(trials)
    assert len(trials) == len(lines) == 24
    for row, line in zip(trials.to_dict("records"), lines, strict=True):
        for_import = {"record", "edge_order", *(key for key in line if "description" in key)}
        assert {key: row[key] for key in line.keys() - for_import} == {
            key: line[key] for key in line.keys() - for_import
        }
    assert trials.equals(gi.load_run("mine"))


def test_each_graph_is_asked_in_its_own_order():
    trials = run().query("method == 'backwards'")
    for graph, (_, rows) in zip(GRAPHS, trials.groupby("graph", sort=False), strict=True):
        assert rows.prompt.str.startswith(gi.describe(graph, BACKWARDS).text).tolist() == [True] * 5


def test_a_run_keeps_the_descriptions_of_nodes_and_edges(store):
    network = nx.Graph([("otter", "perch", {"description": "It hunts them."}), ("perch", "fly")])
    network.nodes["otter"]["description"] = "A mammal."
    graph = gi.Graph.from_networkx(network)
    prompt = run(graphs=[graph], methods=["raw"])["prompt"][0]
    assert "It hunts them." in prompt and "A mammal." in prompt
    assert prompt.startswith(gi.describe(graph, "raw").text)
    assert load_trial(import_run(store, exported(get_run(store, "mine"))), 0).graph == graph


def test_generated_graphs_are_those_of_the_command(store):
    with MockServer() as server:
        flags = "--graphs 2 --sizes 8 12 --tasks degree connected --seed 3 --alpha 10"
        assert main(["bench", "theirs", *flags.split(), "--server", server.url]) == 0
        given = {"graphs": 2, "sizes": (8, 12), "tasks": ["degree", "connected"], "alpha": 10}
        ours = gi.run("ours", **given, seed=np.int64(3), model=gi.open_model(server=server.url))
    assert ours.drop(columns="recorded").equals(gi.load_run("theirs").drop(columns="recorded"))


def test_a_run_works_inside_an_event_loop():
    async def cell(url):
        return run(gi.open_model(server=url))

    with MockServer() as server:
        assert len(asyncio.run(cell(server.url))) == 20


def test_an_interrupted_run_is_free_at_once_and_asks_only_what_it_lacks(request):
    class Interrupted(ScriptedModel):
        def complete(self, prompts, watch=None):
            if not self.prompts:
                return super().complete(prompts)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            watch.stop.wait(60)
            return [Completion("", "stopped")] * len(prompts)

    # A shell has the commands that it runs in the background ignore this signal.
    request.addfinalizer(partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run(Interrupted(lambda prompt: "1"))
    model = ScriptedModel(lambda prompt: "3")
    assert run(model).reply.value_counts().to_dict() == {"1": 5, "3": 15}
    assert len(model.prompts) == 15


def test_a_failed_run_says_why_and_resumes_where_the_method_is_not_defined(
    tmp_path, monkeypatch, store
):
    with pytest.raises(InputError, match=r"It is down\. .* same command or call goes on"):
        run(ScriptedModel(lambda prompt: DOWN))
    assert gi.load_run("mine").score.isna().all()
    file = exported(get_run(store, "mine"))
    monkeypatch.setenv("GRAPHINSIGHT_HOME", str(tmp_path / "elsewhere"))
    import_run(open_store(), file)
    with MockServer() as server:
        assert main(["bench", "mine", "--server", server.url]) == 0
    last = gi.load_run("mine").iloc[-1]
    assert (last.method, last.status) == ("backwards", "ok")
    assert last.prompt.startswith(gi.describe(GRAPHS[1], BACKWARDS).text)


def test_the_app_opens_the_run_and_diagnoses_its_method(store):
    run()
    for page, link in (*(("benchmark", {"view": view}) for view in VIEWS), ("errors", {"case": 1})):
        app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60)
        app.query_params.update(link | {"run": "mine"})
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception and not app.error
    assert "backwards" in app.dataframe[0].value["Method"].tolist()
    trial, model = load_trial(get_run(store, "mine"), 1), ScriptedModel(lambda prompt: "3")
    diagnose(model, trial)
    assert model.prompts[0] == trial.attempt.exchanges[0].prompt.as_text()
    assert [line.edges for line in trial.attempt.exchanges[0].prompt.description.lines()][1] == (
        77,
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"methods": ["raw", gi.Method("backwards", lambda g: g.edges)]},
            "another order, encoding or measure",
        ),
        ({"graphs": GRAPHS[::-1]}, r"other settings \(own graphs"),
        ({"questions": 6}, "questions a graph 5, not 6"),
    ],
)
def test_a_name_is_not_reused_for_another_run(changes, cause):
    run()
    with pytest.raises(InputError, match=cause):
        run(**changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"methods": [gi.Method("short", lambda graph: graph.edges[:30])]}, "drops the edge"),
        ({"methods": [BACKWARDS, gi.Method("backwards", list)]}, "Two methods"),
        ({"methods": [sorted]}, "a key or a Method"),
        ({"graphs": nx.path_graph(3)}, "from_networkx"),
        ({"graphs": []}, "at least one graph"),
        ({"sizes": (8, 9)}, "generated graphs"),
        ({"tasks": "colour"}, "No task is called 'colour'"),
        ({"questions": 2.5}, "questions cannot be 2.5"),
        ({"graphs": 2, "fact": "{source} {colour} {target}"}, "which the graph lacks"),
        ({"directed": True}, "directed is for samples"),
        ({"delta": 1}, "no setting called 'delta'"),
        ({"model": "gpt"}, "open_model"),
    ],
)
def test_bad_arguments_store_nothing(store, changes, cause):
    with pytest.raises(InputError, match=cause):
        run(**changes)
    assert list_runs(store) == []
