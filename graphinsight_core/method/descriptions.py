"""The text that tells a model a graph."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph, format_number
from graphinsight_core.method.layout import Layout

# Four million cells, far past any model's context.
MAX_MATRIX_NODES = 2000
PIECE_SENTENCES = 4


def sentence(edge: Edge) -> str:
    """An edge in the format of Appendix H.

    >>> sentence(Edge("0", "1", 4.0))
    'From node 0 to node 1 with weight 4;'
    """
    weight = "" if edge.weight is None else f" with weight {format_number(edge.weight)}"
    return f"From node {edge.source} to node {edge.target}{weight};"


def opening(graph: Graph, what: str = "edges") -> str:
    kind = "a directed" if graph.directed else "an undirected"
    return f"This is {kind} graph with the following {what}:"


def isolated_line(graph: Graph) -> str:
    """Names the nodes that no sentence would; empty if there are none."""
    names = ", ".join(f"node {node}" for node in graph.isolated)
    return f"These nodes have no edges: {names}." if names else ""


@lru_cache(maxsize=8)
def description(layout: Layout) -> str:
    graph, told, order = layout.graph, layout.written, layout.order.tolist()
    match layout.method.form:
        case "sentences":
            # Written in the order that the edges lie in memory, which is quicker on a big graph.
            written = list(map(sentence, told))
            lines = [opening(graph), *(written[number] for number in order)]
        case "list":
            lines = _adjacency_list(graph, [told[number] for number in order])
        case "matrix":
            lines = _adjacency_matrix(graph, [told[number] for number in order])
    return "\n".join([*lines, isolated_line(graph)] if graph.isolated else lines)


@lru_cache(maxsize=8)
def unstored_description(layout: Layout) -> str:
    """The description, less the sentences that the base holds."""
    edges = layout.order[~layout.base.edges[layout.order]]
    return _sentences(layout, edges.tolist(), with_isolated=True)


def piece_count(layout: Layout) -> int:
    return max(1, math.ceil(len(layout.order) / PIECE_SENTENCES))


def piece(layout: Layout, number: int) -> str:
    """A part of the description so short that it has no weak middle."""
    edges = layout.order[number * PIECE_SENTENCES :][:PIECE_SENTENCES]
    return _sentences(layout, edges.tolist(), with_isolated=number == piece_count(layout) - 1)


def _sentences(layout: Layout, edges: Sequence[int], *, with_isolated: bool) -> str:
    lines = [opening(layout.graph), *(sentence(layout.written[edge]) for edge in edges)]
    return "\n".join(filter(None, [*lines, isolated_line(layout.graph) * with_isolated]))


def _adjacency_list(graph: Graph, edges: Sequence[Edge]) -> list[str]:
    entries = defaultdict(list)
    for source, target, weight in edges:
        suffix = "" if weight is None else f" (weight {format_number(weight)})"
        entries[source].append(target + suffix)
    once = "" if graph.directed else ", which gives each edge under one of its two nodes"
    rows = (f"Node {node}: {', '.join(targets)};" for node, targets in entries.items())
    return [opening(graph, f"adjacency list{once}"), *rows]


def _adjacency_matrix(graph: Graph, edges: Sequence[Edge]) -> list[str]:
    if len(graph.nodes) > MAX_MATRIX_NODES:
        raise InputError(
            f"An adjacency matrix is written for up to {MAX_MATRIX_NODES:,} nodes, "
            f"and this graph has {len(graph.nodes):,}."
        )
    cells = defaultdict(list)
    for source, target, weight in edges:
        cells[source, target].append("1" if weight is None else format_number(weight))
    blank = "-" if any(edge.weight == 0 for edge in edges) else "0"
    key = [f"{blank} is no edge"]
    if graph.weighted:
        key.append("other entries are weights")
    if graph.parallel_edges:
        key.append("| separates parallel edges")
    key.append("edges go from row to column" if graph.directed else "only the upper half is filled")
    rows = (
        f"Node {row}: " + " ".join("|".join(cells.get((row, to), [blank])) for to in graph.nodes)
        for row in graph.nodes
    )
    title = opening(graph, f"adjacency matrix ({'; '.join(key)})")
    return [title, f"Columns: {', '.join(graph.nodes)}", *rows]
