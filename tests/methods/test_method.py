import re
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.stats import entropy

from graphinsight_core import Edge, Graph, InputError
from graphinsight_core.graphs.examples import example_graph
from graphinsight_core.graphs.importance import pagerank
from graphinsight_core.graphs.readers import read_bytes
from graphinsight_core.methods.curve import assumed_recall
from graphinsight_core.methods.layout import lay_out
from graphinsight_core.methods.placement import divergence, find_blocks, place
from graphinsight_core.methods.prompts import description
from graphinsight_core.methods.retrieval import retrieve
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import METHODS, find_method, steps_that_add
from graphinsight_core.tasks.query import Query, vocabulary_of
from tests.strategies import graphs, method_settings

KARATE = example_graph("karate")


def stars(*sizes):
    """Stars s0, s1, … of these sizes: each is one block, and a bigger one ranks higher."""
    edges = (Edge(f"leaf{s}_{n}", f"s{s}") for s, size in enumerate(sizes) for n in range(size))
    return Graph.from_edges(edges)


def facts_about(layout, nodes):
    return retrieve(layout, Query(vocabulary_of(layout.graph), "", tuple(nodes)))


def edges_in_text(text, form):
    """Reads a description back, with none of the code that wrote it."""
    lines = [line for line in text.splitlines()[1:] if not line.startswith("These nodes")]
    if form == "sentences":
        pattern = r"From node (.+) to node (.+?)(?: with weight (\d+))?;"
        return [re.fullmatch(pattern, line).groups() for line in lines]
    rows = [line.removeprefix("Node ").rstrip(";").split(": ") for line in lines]
    if form == "al":
        entry = re.compile(r"(.+?)(?: \(weight (\d+)\))?")
        return [(u, *entry.fullmatch(e).groups()) for u, row in rows for e in row.split(", ")]
    blank, weighted = re.search(r"\((.) is no edge", text)[1], "weights" in text
    return [
        (u, v, weight if weighted else None)
        for u, row in rows[1:]
        for v, cell in zip(rows[0][1].split(", "), row.split(), strict=True)
        for weight in cell.split("|")
        if cell != blank
    ]


def tally(edges, directed):
    ends = tuple if directed else frozenset
    return Counter((ends((u, v)), None if w is None else int(w)) for u, v, w in edges)


@given(graphs(), method_settings)
def test_every_method_describes_every_edge_exactly_once(graph, settings):
    for method in METHODS.values():
        layout = lay_out(graph, method, settings)
        text = description(layout).text
        expected = tally(graph.edges, graph.directed)
        assert tally(edges_in_text(text, method.encoding.key), graph.directed) == expected
        assert tally((s[:3] for s in layout.sentences()), graph.directed) == expected
        assert all(f"node {node}" in text.splitlines()[-1] for node in graph.isolated)


@given(graphs())
def test_a_description_reads_back_as_its_graph(graph):
    text = description(lay_out(graph, METHODS["raw"], MethodSettings())).text
    read = read_bytes(text.encode(), "pasted").graph
    assert (read.edges, read.directed) == (graph.edges, graph.directed)
    assert set(read.nodes) == set(graph.nodes)


@given(graphs(), method_settings)
def test_at_gamma_100_no_weak_edge_is_missing_from_the_base(graph, settings):
    full = MethodSettings(settings.alpha, settings.beta, 100, settings.measure)
    layout = lay_out(graph, METHODS["graphinsight"], full)
    for edge, sentence in zip(layout.order, layout.sentences(), strict=True):
        if sentence.region == "middle":
            assert sentence.stored
            assert edge in facts_about(layout, [sentence.target]).edges


@given(graphs(), method_settings)
def test_blocks_stay_whole_and_name_their_centre_first(graph, settings):
    sentences = lay_out(graph, METHODS["graphinsight"], settings).sentences()
    starts = [
        s.block for n, s in enumerate(sentences) if n == 0 or s.block != sentences[n - 1].block
    ]
    assert len(starts) == len(set(starts))
    assert all(s.block in (s[:2] if graph.directed else s[:1]) for s in sentences)


@given(graphs(), method_settings)
def test_retrieval_only_keeps_source_order_and_the_same_base(graph, settings):
    half, whole = (lay_out(graph, METHODS[k], settings) for k in ("retrieval_only", "graphinsight"))
    assert [Edge(*s[:3]) for s in half.sentences()] == list(graph.edges)
    assert facts_about(half, graph.nodes).edges == facts_about(whole, graph.nodes).edges


@given(graphs())
def test_pagerank_agrees_with_networkx(graph):
    network = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_nodes_from(graph.nodes)
    network.add_edges_from(edge[:2] for edge in graph.edges)
    expected = nx.pagerank(network, weight=None, tol=1e-12, max_iter=1000)
    assert pagerank(graph) == pytest.approx([expected[node] for node in graph.nodes], abs=1e-6)


def test_tied_nodes_rank_by_number():
    ring = Graph.from_edges(Edge(u, v) for u, v in [("10", "9"), ("9", "100"), ("100", "10")])
    assert find_blocks(ring).centres == ("9", "10")
    assert find_blocks(example_graph("paper")).centres[:3] == ("0", "1", "2")


def test_blocks_go_to_head_and_tail_in_turn_and_the_tail_is_mirrored():
    graph = stars(8, 7, 6, 5, 4, 3, 2)
    sentences = lay_out(graph, METHODS["graphinsight"], MethodSettings(25, 40, 50)).sentences()
    # The head has room for 9 sentences and the tail for 14, so the tail takes one block more.
    assert list(dict.fromkeys(s.block for s in sentences)) == [f"s{n}" for n in "0256431"]
    assert Counter(s.region for s in sentences) == {"head": 9, "middle": 12, "tail": 14}
    assert {s.block for s in sentences if s.stored} == {"s2", "s4"}


def test_the_top_block_spills_out_of_the_karate_clubs_head():
    placement = place(KARATE, MethodSettings())
    assert (placement.regions.head, placement.sent_to("head")) == (4, 17)
    assert 0 in placement.weak


def test_retrieval_gives_the_full_degree_and_only_stored_edges():
    graph = Graph.from_edges([*stars(4, 3).edges, Edge("leaf0_0", "s1")])
    layout = lay_out(graph, METHODS["graphinsight"], MethodSettings(0, 0, 50, "degree"))
    assert facts_about(layout, ["leaf0_0", "leaf1_0", "nobody"]).section.text == (
        "Some facts from this graph:\n"
        "The degree of node leaf0_0 is 2;\n"
        "From node s0 to node leaf0_0;"
    )
    assert (
        facts_about(lay_out(graph, METHODS["reorder_only"], MethodSettings()), ["s0"]).section.text
        == ""
    )


@pytest.mark.parametrize(
    ("method", "expected"),
    [("bfs", "ab ac bd ce xy"), ("dfs", "ab bd ac ce xy"), ("sp", "ab ac ce bd xy")],
)
def test_walks(method, expected):
    edges = [Edge(*"ab", 5), Edge(*"xy", 1), Edge(*"ce", 1), Edge(*"ac", 1), Edge(*"bd", 1)]
    sentences = lay_out(Graph.from_edges(edges), METHODS[method], MethodSettings()).sentences()
    assert " ".join(s.source + s.target for s in sentences) == expected


def test_divergence_agrees_with_scipy_and_falls_with_placement():
    placement = place(KARATE, MethodSettings())
    blocks = placement.blocks
    recall = assumed_recall((np.arange(78) + 0.5) / 78)
    expected = entropy(blocks.importance[blocks.of_edge[placement.order]], recall)
    assert divergence(blocks, placement.order) == pytest.approx(expected)
    assert expected < divergence(blocks, np.arange(78))


@pytest.mark.parametrize("shares", [(-1, 10, 80), (60, 50, 80), (5, 5, 101), (float("nan"), 5, 5)])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(InputError, match="100"):
        MethodSettings(*shares)


@given(graphs(), method_settings)
def test_every_line_knows_the_edges_that_it_states(graph, settings):
    for method in METHODS.values():
        lines = [*description(lay_out(graph, method, settings)).lines()]
        assert sorted(edge for line in lines for edge in line.edges) == [*range(len(graph.edges))]
        for line in lines if method.encoding.key != "am" else ():
            stated = edges_in_text(f"\n{line.text}", method.encoding.key) if line.edges else []
            known = [graph.edges[edge] for edge in line.edges]
            assert tally(stated, graph.directed) == tally(known, graph.directed)


@pytest.mark.parametrize(
    ("part", "without", "added"),
    [
        ("order", "retrieval_only", "graphinsight-agent"),
        ("retrieval", "raw", "retrieval_only"),
        ("agent", "bfs", "bfs+agent"),
        *(
            (part, f"calibrated-{part}", "calibrated")
            for part in ("fit", "focus", "steps", "pieces")
        ),
    ],
)
def test_methods_that_differ_in_one_part_are_paired_for_it_alone(part, without, added):
    parts = ("order", "retrieval", "agent", "fit", "focus", "steps", "pieces")
    found = {each: steps_that_add([*map(find_method, (added, without))], each) for each in parts}
    assert found == {each: [] for each in parts} | {part: [(without, added)]}
