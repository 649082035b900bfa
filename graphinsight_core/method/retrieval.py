"""Looking up a question's nodes in the base (Equations 8 and 9)."""

from collections.abc import Sequence
from dataclasses import dataclass

from graphinsight_core.method.descriptions import sentence
from graphinsight_core.method.layout import Layout


@dataclass(frozen=True)
class Facts:
    degrees: tuple[str, ...] = ()  # the nodes whose degree is stated
    edges: tuple[int, ...] = ()
    text: str = ""


def retrieve(layout: Layout, nodes: Sequence[str]) -> Facts:
    """The full-graph degree of each node that is in the base, and its stored edges."""
    if layout.pinned:
        return _facts(layout, (), layout.pinned)
    incident = layout.graph.incident
    stored = {node: list(filter(layout.is_stored, incident.get(node, ()))) for node in nodes}
    known = tuple(node for node in stored if stored[node])
    edges = tuple(dict.fromkeys(edge for node in known for edge in stored[node]))
    return _facts(layout, known, edges) if known else Facts()


def _facts(layout: Layout, nodes: tuple[str, ...], edges: tuple[int, ...]) -> Facts:
    graph = layout.graph
    degree = "out-degree" if graph.directed else "degree"
    lines = [
        "Some facts from this graph:",
        *(f"The {degree} of node {node} is {graph.degrees[node]};" for node in nodes),
        *(sentence(layout.told[edge]) for edge in edges),
    ]
    return Facts(nodes, edges, "\n".join(lines))
