"""Looking up a question's nodes in the base (Equations 8 and 9)."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.method.descriptions import sentence
from graphinsight_core.method.layout import Layout


@dataclass(frozen=True)
class Facts:
    degrees: tuple[str, ...] = ()  # the nodes whose degree is stated
    edges: tuple[int, ...] = ()
    text: str = ""
    suffice: bool = False  # the base knows that the description has nothing to add to them


def retrieve(layout: Layout, nodes: Sequence[str]) -> Facts:
    """The full-graph degree of each node that is in the base, and its stored edges."""
    if layout.pinned:
        return _facts(layout, (), layout.pinned)
    touching = (edge for node in nodes for edge in layout.graph.incident.get(node, ()))
    edges = tuple(dict.fromkeys(filter(layout.is_stored, touching)))
    return _facts(layout, tuple(filter(layout.has_degree, dict.fromkeys(nodes))), edges)


def degree_line(graph: Graph, node: str) -> str:
    degree = "out-degree" if graph.directed else "degree"
    return f"The {degree} of node {node} is {graph.degrees[node]};"


def facts_text(lines: Sequence[str]) -> str:
    return "\n".join(["Some facts from this graph:", *lines]) if lines else ""


def _facts(layout: Layout, nodes: tuple[str, ...], edges: tuple[int, ...]) -> Facts:
    lines = [degree_line(layout.graph, node) for node in nodes]
    return Facts(nodes, edges, facts_text(lines + [sentence(layout.written[e]) for e in edges]))
