"""The corners of the formats that are made for graphs."""

import json

import networkx as nx
import pytest

from tests.readers.helpers import edges, notes, read, refusal

MARKET = "%%MatrixMarket matrix "


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": [{"id": 5, "name": "a"}, {"id": 0, "name": "b"}], "edges": [[5, 0, 2]]},
        {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1, "value": 2}]},
        {"Nodes": ["a", "b"], "Edges": [{"From": "a", "To": "b", "Weight": "2"}]},
        {"nodes": [["a", {}], ["b", {}]], "edges": [["a", "b", {"weight": 2.0}]]},
        {"links": [{"source": {"id": "a", "x": 1}, "target": {"id": "b"}, "weight": 2}]},
        [{"source": "a", "target": "b", "weight": 2}],
        [{"data": {"id": "a"}}, {"data": {"source": "a", "target": "b", "weight": 2}}],
        {
            "options": {"type": "directed"},
            "nodes": [{"key": "0", "attributes": {"label": "a"}}, {"key": "b"}],
            "edges": [{"source": "0", "target": "b", "attributes": {"weight": 2}}],
        },
        {
            "graph": {
                "nodes": {"x": {"label": "a"}, "y": {"label": "b"}},
                "edges": [{"source": "x", "target": "y", "metadata": {"weight": 2}}],
            }
        },
    ],
)
def test_one_graph_in_many_kinds_of_json(document):
    graph = read(json.dumps(document)).graph
    assert (graph.nodes, graph.edges, graph.directed) == (("a", "b"), (("a", "b", 2),), True)


@pytest.mark.parametrize("to_data", [nx.node_link_data, nx.adjacency_data, nx.cytoscape_data])
def test_networkx_json_lists_each_undirected_edge_once(to_data):
    assert edges(json.dumps(to_data(nx.Graph([(1, 2), (2, 2), (2, 0)])))) == "1~2; 2~2; 2~0"


@pytest.mark.parametrize(
    "namespace",
    [
        "http://www.gexf.net/1.1draft",
        "http://www.gexf.net/1.2draft",
        "http://www.gexf.net/1.3",
        "http://gexf.net/1.3",
    ],
)
def test_gexf_versions(namespace):
    text = f"""<gexf xmlns="{namespace}"><graph>
        <attributes class="edge"><attribute id="0" title="Weight"/></attributes>
        <nodes><node id="0" label="a"/><node id="1" label="b"/></nodes>
        <edges><edge source="0" target="1">
        <attvalues><attvalue for="0" value="3"/></attvalues></edge>
        <edge source="1" target="1" type="mutual"/></edges></graph></gexf>"""
    assert edges(text) == "a~b=3; b~b=1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"nodes":[{"name":"1"},{"name":"0"}],"links":[{"source":"0","target":"1"}]}', "0>1"),
        ("graph [ directed 1 edge [ source 1 target 2 directed 0 ] ]", "1~2"),
        (r'graph [ node [ id 1 label "\"b\" &reg" ] edge [ source 1 target 2 ] ]', '"b" &reg~2'),
        ('graph [ node [ id 1 LabelGraphics [ text "a" ] ] edge [ source 1 target 1 ] ]', "a~a"),
        ("*Vertices 2\n*Arcs\n*Edges\n1 2 3", "1~2=3"),
        ("*vertices 2\n0 a\n1 b\n*arcs\n0 1", "a>b"),
        ("*Vertices 2\n*Edgeslist\n1 1 -2", "1~1; 1~2"),
        ("*Vertices 2\n*Matrix\n0 2\n0 0", "1>2=2"),
        ("*Vertices 2\n*Matrix\n0 1\n1 0", "1~2"),
        ("*Vertices 3 1\n*Matrix\n4 5", "1~2=4; 1~3=5"),
        ("*Vertices 2\n*Arcs\n1 2\n*Partition p\n*Vertices 2\n1\n2", "1>2"),
        (MARKET + "coordinate pattern general\n2 2 1\n2 1", "2>1"),
        (MARKET + "coordinate integer general\n1 2 1\n1 2 7", "L1~R2=7"),
        (MARKET + "coordinate integer general\n2 2 1\n1 2 2.5", "1>2=2.5"),
        (MARKET + "coordinate real skew-symmetric\n2 2 1\n2 1 7", "2>1=7; 1>2=-7"),
        (MARKET + "array real general\n2 2\n0\n3\n4\n0", "2>1=3; 1>2=4"),
        (MARKET + "array real symmetric\n2 2\n0\n3\n4", "2~1=3; 2~2=4"),
        ("graph{a--b--c}", "a~b; b~c"),
        ("strict graph { a -- b [weight=1]; b -- a [weight=2] }", "a~b=2"),
        ("DiGraph G { {a b} -> {c; d} }", "a>c; a>d; b>c; b>d"),
        ("digraph { a, b -> subgraph s { c -> d } }", "c>d; a>c; a>d; b>c; b>d"),
        ('digraph { a -> b [label="1.5"]; b -> -1 [label=2] }', "a>b=1.5; b>-1=2"),
        ('digraph { a -> b [label="1.5"]; b -> c [label=x] }', "a>b; b>c"),
        ("digraph { a -> b; b -> c [dir=none] }", "a>b; b>c"),
        ('digraph { 0 [name="a"]; 0 -> 1 }', "a>1"),
        ('digraph { node [shape=record]; a [label="<f> x|{y}"]; a:f -> "node" }', "x y>node"),
        ("From node 0 to node 1; From node 1 to node 2.", "0~1; 1~2"),
        ("This is a directed graph with the following edges: From node a to node b;", "a>b"),
        ("New York;Boston;{}\nBoston;Rome;{}", "New York~Boston; Boston~Rome"),
    ],
)
def test_corners(text, expected):
    assert edges(text) == expected


def test_nodes_alone_are_a_graph():
    text = "This is a directed graph with the following edges:\nThese nodes have no edges: node a."
    graph = read(text).graph
    assert (graph.nodes, graph.edges, graph.directed) == (("a",), (), True)


def test_any_edge_attribute_can_be_chosen_as_the_weight():
    text = "graph [ edge [ source 1 target 2 dist 7.5 ] ]"
    assert read(text).receipt.columns == ("source", "target", "dist")
    assert (edges(text), edges(text, weight="dist")) == ("1~2", "1~2=7.5")


def test_overriding_a_mixed_file_keeps_each_edge_once():
    text = "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3"
    assert "goes both ways (1 edge)" in notes(text)
    assert edges(text, directed=False) == "1~2; 2~3"
    assert "though the file says otherwise" in notes(text, directed=False)


def test_undeclared_nodes_are_added_with_a_note():
    text = '<graphml><graph><node id="a"/><edge source="a" target="b"/></graph></graphml>'
    assert read(text).graph.nodes == ("a", "b")
    assert "not declared, such as “b”" in notes(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"nodes": [],\n"links": [,]}', "line 2"),
        ('{"links": [{"source": 1, "target": 2}, {"source": 1}]}', "no target in edge number 2"),
        ('{"links": [{"source": 1, "target": 2, "weight": Infinity}]}', "not a number"),
        ('{"nodes": [{"id": 1, "name": "a"}, {"id": 1, "name": "b"}], "links": []}', "two nodes"),
        ('{"name": "a package"}', "no graph"),
        ("<graphml>\n<graph>\n</graphml>", "line 3"),
        ('<graphml><graph>\n<edge source="a"/></graph></graphml>', "no target in edge number 1"),
        ("<graphml><graph>\n<hyperedge/></graph></graphml>", "Hyperedges"),
        ("<?xml version='1.0'?><svg/>", "neither GraphML nor GEXF"),
        ("<!DOCTYPE html>\n<html>a,b</html>", "web page"),
        ("graph [\nnode [ id 1\n", "brackets are closed"),
        ("graph [\nnode [ id 1 label two words here ]\n5 ]", "line 3"),
        ("*Vertices 2\n*Edges\n1 3", "“3” in line 3"),
        ("*Vertices 2\n*Matrix\n0 1\n1", "2 × 2"),
        (MARKET + "coordinate real general\n2 2 2\n1 2 1", "Truncated"),
        (MARKET + "coordinate real general\n2 2 1\n0 1 1", "Line 3"),
        (MARKET + "coordinate real general\n2 2 1\n1 2 1,5", "“,5” among its numbers"),
        (MARKET + "coordinate real general\n2 2 1\n1 2 1\0", "among its numbers"),
        (MARKET + "array real general\n0 0\n1", "no graph"),
        (MARKET + "coordinate complex general\n2 2 1\n1 2 1 1", "complex"),
        ("digraph {\na -> b\nc -- d }", "line 3"),
        ('digraph {\na -> "b }', "line 2"),
        ("digraph {\na -> b\n", "ends too soon"),
        ("From node a to node b;\nFrom node c;", "line 2"),
        ("a b {}\nNew York Boston {}", "line 2"),
        ("0: 1 2\n1: 2 3\n2: 0 1", "adjacency list"),
        ("[(1, 2), (2, 3)]", "without brackets"),
        ("nodedef>name VARCHAR,label VARCHAR\na,b", "GDF"),
        (" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(40), "save it as xlsx"),
    ],
)
def test_faults_are_named(text, cause):
    assert cause in refusal(text)
