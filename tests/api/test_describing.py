import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphinsight_core as gi
from graphinsight_core import Edge, Graph, InputError
from graphinsight_core.cli import main
from graphinsight_core.encodings.lines import sentence
from graphinsight_core.graphs.examples import example_graph
from tests.mock_server import MockServer
from tests.strategies import graphs

KARATE = gi.Graph.from_networkx(nx.karate_club_graph())
PATH = Graph.from_edges([Edge("a", "b", 1), Edge("b", "c", 2), Edge("c", "d", 3)])


def test_networkx_keeps_direction_parallel_edges_loops_and_lone_nodes():
    network = nx.MultiDiGraph(name="mine")
    network.add_node((0, 1))
    network.add_weighted_edges_from([(1, 2, np.int64(3)), (1, 2, np.float32(0.5)), (2, 2, "4")])
    graph = Graph.from_networkx(network)
    assert (graph.nodes, graph.directed, graph.name) == (("(0, 1)", "1", "2"), True, "mine")
    assert json.dumps(graph.edges) == '[["1", "2", 3], ["1", "2", 0.5], ["2", "2", 4.0]]'
    assert not Graph.from_networkx(network, weight=None).weighted


def test_weights_are_invented_only_among_others_and_with_a_warning():
    network = nx.path_graph(3)
    assert not Graph.from_networkx(network).weighted
    network.edges[1, 2]["cost"] = 0
    with pytest.warns(UserWarning, match="no 'cost' were given 1"):
        assert [e.weight for e in Graph.from_networkx(network, weight="cost").edges] == [1, 0]


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (nx.Graph(), "no nodes"),
        (nx.Graph([(1, "1")]), "both written '1'"),
        (nx.Graph([(1, 2, {"weight": "heavy"})]), "from '1' to '2' is not a number: 'heavy'"),
        (nx.Graph([(1, 2, {"weight": float("nan")})]), "not a number: nan"),
        ([(1, 2)], "not a list"),
    ],
)
def test_what_cannot_be_a_graph_is_refused(network, cause):
    with pytest.raises(InputError, match=cause):
        Graph.from_networkx(network)


@pytest.mark.parametrize("method", ["graphinsight", "raw", "few_shot", "al", "calibrated"])
def test_python_gives_the_text_and_the_prompt_that_the_commands_do(store, capsys, method):
    graph, asked = example_graph("karate"), "Who are the neighbours of node 3?"
    main(["describe", "karate", "--method", method, "--gamma", "30"])
    assert capsys.readouterr().out == gi.describe(graph, method, gamma=30).text + "\n"
    with MockServer() as server:
        main(
            [
                "ask",
                "karate",
                "--question",
                asked,
                "--methods",
                method,
                "--json",
                "--server",
                server.url,
            ]
        )
    (trial,) = json.loads(capsys.readouterr().out)
    assert gi.make_prompt(graph, asked, method).text == trial["prompt"]


@given(graphs(), st.sampled_from(["graphinsight", "shuffled", "dfs"]))
def test_a_descriptions_edges_as_ones_own_order_give_the_same_text(graph, method):
    theirs = gi.describe(graph, method)
    mine = gi.describe(graph, gi.Method("mine", lambda _: theirs.edges))
    assert (mine.text, mine.edges) == (theirs.text, theirs.edges)
    assert theirs.text.splitlines()[1:][: len(graph.edges)] == [*map(sentence, theirs.edges)]


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        (lambda graph: graph.edges[:2], r"drops the edge \('c', 'd', 3\)"),
        (lambda graph: [*graph.edges, ("b", "a", 1)], r"repeats the edge \('b', 'a', 1\)"),
        (lambda graph: [*graph.edges, Edge("a", "d", 1)], r"invents the edge \('a', 'd', 1\)"),
        (lambda graph: [Edge("a", "b", 7), *graph.edges[1:]], r"invents the edge \('a', 'b', 7\)"),
        (lambda graph: [0, 1, 2], "invents the edge 0"),
        (lambda graph: [*graph.edges].sort(), "should return edges, not None"),
    ],
)
def test_a_faulty_order_names_its_edge(order, cause):
    with pytest.raises(InputError, match=cause):
        gi.describe(PATH, gi.Method("mine", order))


def test_a_directed_edge_cannot_be_turned():
    graph = Graph.from_edges([Edge("a", "b")], directed=True)
    with pytest.raises(InputError, match="invents"):
        gi.describe(graph, gi.Method("mine", lambda _: [("b", "a")]))


@pytest.mark.parametrize("name", ["raw", "raw+agent", "constant", "", " x", "<b>", "x" * 61, 3])
def test_a_name_that_could_mislead_is_refused(name):
    with pytest.raises(InputError, match="name"):
        gi.Method(name, list)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gi.describe(nx.path_graph(3)), "Graph.from_networkx"),
        (lambda: gi.describe(PATH, "best"), "No method is called 'best'"),
        (lambda: gi.describe(PATH, encoding="morse"), "No encoding is called 'morse'"),
        (lambda: gi.describe(PATH, encoding="am"), "cannot follow the order of graphinsight"),
        (lambda: gi.describe(PATH, alpha="much"), "alpha cannot be 'much'"),
        (lambda: gi.make_prompt(PATH, gi.make_question(KARATE, "degree", ["3"])), "no node '3'"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_prompt_for_a_task_of_several_steps_asks_it_directly():
    question = gi.make_question(PATH, "k_order_neighbors", ["a"])
    prompt = gi.make_prompt(PATH, question)
    assert prompt.text.startswith(gi.describe(PATH).text)
    assert prompt.text.endswith(question.text)
    assert prompt.stem == "The 2-order neighbors of node a are ["


def test_a_notebook_gets_the_strip_and_the_text_with_names_as_text():
    html = gi.describe(Graph.from_edges([Edge("<i>", "&")], name="<u>"), "raw")._repr_html_()
    assert "<svg" in html and "assumed" in html
    assert "From node &lt;i&gt; to node &amp;;" in html
    assert "<i>" not in html and "<u>" not in html
    assert "node 0" in gi.describe(Graph.from_networkx(nx.empty_graph(1)))._repr_html_()
    long = gi.describe(Graph.from_networkx(nx.path_graph(20_001)), "raw")._repr_html_()
    assert "19,601 lines more" in long and "node 20000;" in long and len(long) < 200_000


def test_describing_imports_no_torch_and_no_streamlit(store):
    code = """
import sys, networkx, graphinsight_core as gi
graph = gi.Graph.from_networkx(networkx.karate_club_graph())
for method in ("graphinsight", "calibrated"):
    gi.describe(graph, method)._repr_html_(), gi.make_prompt(graph, "Is 3 a leaf?", method).text
print({"torch", "transformers", "streamlit"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
