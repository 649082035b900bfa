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
    graph = layout.graph
    stored = {node: list(filter(layout.is_stored, graph.incident.get(node, ()))) for node in nodes}
    known = tuple(node for node in stored if stored[node])
    if not known:
        return Facts()
    edges = tuple(dict.fromkeys(edge for node in known for edge in stored[node]))
    degree = "out-degree" if graph.directed else "degree"
    lines = [
        "Some facts from this graph:",
        *(f"The {degree} of node {node} is {graph.degrees[node]};" for node in known),
        *(sentence(layout.told[edge]) for edge in edges),
    ]
    return Facts(known, edges, "\n".join(lines))
