import copy
import json
import pickle
from collections import Counter
from dataclasses import replace

import networkx as nx
import pytest
import rdflib
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import graphinsight_core as gi
from graphinsight_core.encodings.table import ENCODINGS, FREE_ENCODINGS
from graphinsight_core.evaluation.diagnosis import changed
from graphinsight_core.evaluation.trials import run_trial
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.graphs.parts import Part, cut
from graphinsight_core.graphs.readers import read_bytes
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import find_method
from tests.fakes import ScriptedModel

AWKWARD = [
    "a b",
    "a_b",
    "no",
    "007",
    "1e3",
    "é",
    '"\\',
    "x: y #z",
    "<i>",
    "a\nb",
    "\x85\u2028",
    "😀",
    "~",
]
names = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4)
RIVER = Graph.from_edges(
    [
        Edge("otter", "perch", 2, "eats"),
        Edge("Old Heron", "perch", 0.5, "eats"),
        Edge("otter", "river", 1, "lives_in"),
    ],
    nodes=["stone"],
    directed=True,
    types={"otter": "mammal"},
)


@st.composite
def graphs(draw):
    nodes = draw(st.lists(names, min_size=1, max_size=5, unique=True))
    weights = st.sampled_from([1, -2.5, 1e-7, 1e22, 0]) if draw(st.booleans()) else st.none()
    relations = names if draw(st.booleans()) else st.none()
    ends = st.sampled_from(nodes)
    edges = draw(st.lists(st.builds(Edge, ends, ends, weights, relations), min_size=1, max_size=6))
    types = draw(st.dictionaries(ends, names, max_size=2))
    return Graph.from_edges(edges, nodes=nodes, directed=draw(st.booleans()), types=types)


def facts(graph, edges):
    ends = tuple if graph.directed else frozenset
    return Counter((ends(edge[:2]), edge.weight, edge.relation) for edge in edges)


@pytest.mark.parametrize(("encoding", "load"), [("json", json.loads), ("yaml", yaml.safe_load)])
@settings(max_examples=60)
@given(graph=graphs())
def test_json_and_yaml_parse_back_to_the_same_graph(encoding, load, graph):
    described = gi.describe(graph, encoding=encoding)
    data = load(described.text)
    assert [Edge(**edge) for edge in data["edges"]] == list(described.edges)
    nodes = {node["id"]: node.get("type", "") for node in data.get("nodes", ())}
    assert data["directed"] is graph.directed
    assert nodes == {
        n: graph.type_of(n) for n in graph.nodes if graph.type_of(n) or n in graph.isolated
    }


@settings(max_examples=60)
@given(graph=graphs())
def test_turtle_parses_back_to_the_same_graph(graph):
    parsed = rdflib.Graph().parse(data=gi.describe(graph, encoding="turtle").text, format="turtle")
    own = rdflib.Namespace("http://example.org/graph/")

    def name(term):
        label = parsed.value(term, rdflib.RDFS.label)
        return term.rpartition("/")[2] if label is None else str(label)

    edges = []
    for subject, link, end in parsed:
        if link == own.edge or "/relation/" in link:
            weight = parsed.value(end, own.weight)
            ends = name(subject), name(parsed.value(end, own.to, default=end))
            relation = None if link == own.edge else name(link)
            edges.append(Edge(*ends, None if weight is None else float(weight), relation))
    assert facts(graph, edges) == facts(graph, graph.edges)
    typed = {name(n): "" if t == own.Node else name(t) for n, t in parsed[: rdflib.RDF.type]}
    assert typed == {
        n: graph.type_of(n) for n in graph.nodes if graph.type_of(n) or n in graph.isolated
    }


@pytest.mark.parametrize("encoding", ["sentences", "json", "turtle"])
@pytest.mark.parametrize("graph", [RIVER, example_graph("archipelago"), example_graph("karate")])
def test_our_own_readers_take_a_description_back(graph, encoding):
    read = read_bytes(gi.describe(graph, encoding=encoding).text.encode(), "text").graph
    assert (facts(read, read.edges), read.directed) == (facts(graph, graph.edges), graph.directed)
    assert {n: read.type_of(n) for n in read.nodes} == {n: graph.type_of(n) for n in graph.nodes}


def test_networkx_reads_the_json():
    network = nx.node_link_graph(json.loads(gi.describe(RIVER, "raw", "json").text), edges="edges")
    assert Counter(Graph.from_networkx(network).edges) == Counter(RIVER.edges)
    assert Graph.from_networkx(network).type_of("otter") == "mammal"


def test_the_wording():
    closing = "These nodes have no edges: node stone.\nThese nodes are of type mammal: node otter."
    assert gi.describe(RIVER, "raw", "incident").text == (
        "This is a directed graph with the following connections:\n"
        "Node otter has edges to perch (relation eats, weight 2), "
        "river (relation lives_in, weight 1);\n"
        f"Node Old Heron has edges to perch (relation eats, weight 0.5);\n{closing}"
    )
    assert gi.describe(RIVER, "raw", "triples").text.splitlines()[1] == "(otter, eats, perch, 2)"
    assert "Node otter: 0 0 eats:2 0 lives_in:1" in gi.describe(RIVER, "am").text
    path = Graph.from_edges([Edge("a", "b"), Edge("c", "b")])
    assert gi.describe(path, "raw", "incident").text.splitlines()[1:] == [
        "Node a is connected to b;",
        "Node b is connected to a, c;",
        "Node c is connected to b;",
    ]


@pytest.mark.parametrize("encoding", FREE_ENCODINGS)
@pytest.mark.parametrize("method", ["raw", "graphinsight", "shuffled", "dfs"])
def test_lines_know_their_edges_and_stand_in_the_layouts_order(method, encoding):
    layout = gi.describe(example_graph("archipelago"), method, encoding).layout
    lines = list(description(layout).lines())
    assert [edge for line in lines for edge in line.edges] == layout.order.tolist()
    assert all(layout.graph.edges[n].target in line.text for line in lines for n in line.edges)


@pytest.mark.parametrize("encoding", FREE_ENCODINGS)
def test_why_wrong_moves_the_evidence_and_retrieval_works_in_every_encoding(encoding):
    graph = example_graph("archipelago")
    fact = graph.edges[50]
    question = gi.make_question(graph, "has_fact", fact[:2], relations=[fact.relation])
    method = find_method(f"graphinsight@{encoding}")
    trial = run_trial(
        ScriptedModel(lambda _: "No"), graph, question, method, MethodSettings(gamma=100)
    )
    assert trial.attempt.exchanges[0].prompt.facts.edges
    for experiment, near_end in (
        ("head", slice(6)),
        ("tail", slice(-6, None)),
        ("alone", slice(1)),
    ):
        lines = description(changed(trial, experiment)).lines()
        assert 50 in [edge for line in lines for edge in line.edges][near_end]


def test_an_edge_with_a_relation_is_still_three_values_and_is_never_turned():
    source, target, weight = edge = RIVER.edges[0]
    assert edge == (source, target, weight) != edge._replace(weight=9)
    assert edge != Edge(source, target, weight) != edge
    for same in (pickle.loads(pickle.dumps(edge)), copy.deepcopy(edge), edge._replace(weight=2)):
        assert same.relation == "eats"
    undirected = Graph(RIVER.nodes, RIVER.edges)
    assert Counter(gi.describe(undirected).edges) == Counter(RIVER.edges)


def test_an_own_order_tells_apart_edges_that_differ_only_in_their_relation():
    graph = Graph.from_edges([Edge("a", "b", relation="x"), Edge("a", "b", relation="y")])
    backwards = gi.Method("backwards", lambda graph: graph.edges[::-1])
    assert [edge.relation for edge in gi.describe(graph, backwards, "yaml").edges] == ["y", "x"]


DESCRIBED = Graph(
    ("otter", "perch", "eel", "stone"),
    (
        Edge("otter", "perch", 2).described('It hunts "at dusk";\nFrom node a to node b.'),
        Edge("eel", "perch", 1, "eats").described("Seldom."),
        Edge("eel", "otter", 3),
    ),
    types=("mammal", "", "", ""),
    descriptions=("A swimmer.", "Striped, in 北京.", "", "Grey."),
)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_states_every_description(encoding):
    method = "graphinsight" if encoding in FREE_ENCODINGS else "raw"
    text = gi.describe(DESCRIBED, method, encoding).text
    for said in filter(None, [*DESCRIBED.descriptions, *DESCRIBED.edge_descriptions]):
        assert json.dumps(said, ensure_ascii=False) in text


@pytest.mark.parametrize("encoding", ["sentences", "json", "turtle"])
def test_our_own_readers_take_descriptions_back(encoding):
    read = read_bytes(gi.describe(DESCRIBED, "raw", encoding).text.encode(), "text").graph
    assert [*map(read.description_of, DESCRIBED.nodes)] == [*DESCRIBED.descriptions]
    assert read.edge_descriptions == ('It hunts "at dusk"; From node a to node b.', "Seldom.", "")


def test_descriptions_stay_with_a_part_a_copy_and_a_turned_edge():
    part = cut(DESCRIBED, Part("core", 2))
    assert (part.descriptions, part.edges) == (DESCRIBED.descriptions[:3], DESCRIBED.edges)
    assert pickle.loads(pickle.dumps(DESCRIBED)) == DESCRIBED
    edge = DESCRIBED.edges[0]
    assert edge.reversed() == edge._replace(source="perch", target="otter") != ("otter", "perch", 2)
    assert edge.reversed().description == edge.description


def test_descriptions_are_part_of_a_graphs_identity():
    bare_edges = tuple(edge.described(None) for edge in DESCRIBED.edges)
    for other in (replace(DESCRIBED, descriptions=()), replace(DESCRIBED, edges=bare_edges)):
        assert other != DESCRIBED and other.fingerprint != DESCRIBED.fingerprint


def test_descriptions_come_from_networkx():
    network = nx.node_link_graph(json.loads(gi.describe(DESCRIBED, "raw", "json").text))
    graph = Graph.from_networkx(network)
    assert graph.description_of("stone") == "Grey." and "Seldom." in graph.edge_descriptions
