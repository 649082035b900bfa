"""Seeded random graphs survive every format, and damage never gets past InputError."""

import math
import random
from collections import Counter

import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from tests.readers.helpers import FIXTURES, read
from tests.readers.writers import WRITERS

NAMES = [
    *["NA", "007", "7", "1e3", "null", "#tag", "# x", "<b>x</b>", "Zürich", "北京", "👩‍💻"],
    *["a,b", "c;d", 'say "hi" now', "it's", "R&D", "Jean Valjean", "{x}", "[y]", "->", "node", "*"],
]
WEIGHTS = [2, 3, 0.25, 1.234, 12345678901, 1e-07]
SCRAPS = [b"", b"\n", b'"', b",", b" ", b"[", b"]", b"{", b"}", b"<", b"\0", b"\xff", b"-1", b"nan"]


def random_graph(rng, lost):
    count = rng.randint(2, 9)
    nodes = [str(n + 1) for n in range(count)] if "names" in lost else rng.sample(NAMES, count)
    pairs = [rng.choices(nodes, k=2) for _ in range(rng.randint(1, 14))]
    weighted, directed = rng.random() < 0.5, rng.random() < 0.5
    if "parallel" in lost:
        # A matrix says only by its lack of symmetry that it is directed.
        pairs = {frozenset(pair): pair for pair in [*pairs, nodes[:2]]}.values()
        weighted = True
    edges = [Edge(*pair, rng.choice(WEIGHTS) if weighted else None) for pair in pairs]
    return Graph.from_edges(edges, nodes=() if "isolated" in lost else nodes, directed=directed)


def unordered(graph):
    return Counter((e[:2] if graph.directed else frozenset(e[:2]), e.weight) for e in graph.edges)


def damaged(rng, data):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 5, 40, len(data)])
        elsewhere = data[rng.randrange(len(data) + 1) :][:20]
        data = data[:start] + rng.choice([*SCRAPS, elsewhere]) + data[end:]
    return data


def assert_sound_or_refused(data):
    try:
        graph = read(data).graph
    except InputError as error:
        assert len(str(error).splitlines()) == 1, data
        return
    assert len(set(graph.nodes)) == len(graph.nodes) and all(graph.nodes), data
    assert all(node == " ".join(node.splitlines()) for node in graph.nodes), data
    assert {node for edge in graph.edges for node in edge[:2]} <= set(graph.nodes), data
    weights = [edge.weight for edge in graph.edges]
    assert all(map(math.isfinite, weights)) if graph.weighted else set(weights) <= {None}, data


@pytest.mark.parametrize("format_name", WRITERS)
def test_random_graphs_read_back(format_name):
    write, lost = WRITERS[format_name]
    rng = random.Random(format_name)
    for _ in range(40):
        graph = random_graph(rng, lost)
        content = write(graph)
        back = read(content).graph
        assert (set(back.nodes), back.directed) == (set(graph.nodes), graph.directed), content
        assert unordered(back) == unordered(graph), content
        assert "order" in lost or back.edges == graph.edges, content


@pytest.mark.parametrize("format_name", WRITERS)
def test_damaged_random_graphs(format_name):
    write, lost = WRITERS[format_name]
    rng = random.Random(format_name)
    for _ in range(10):
        content = write(random_graph(rng, lost))
        data = content.encode() if isinstance(content, str) else content
        for _ in range(15):
            assert_sound_or_refused(damaged(rng, data))


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.iterdir()))
def test_damaged_fixtures(name):
    rng = random.Random(name)
    for _ in range(100):
        assert_sound_or_refused(damaged(rng, (FIXTURES / name).read_bytes()))
