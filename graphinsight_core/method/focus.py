"""Focused retrieval: only what a question needs from the base, in the question's own words."""

from collections.abc import Callable, Sequence

from graphinsight_core.graphs.graph import Edge
from graphinsight_core.method.descriptions import sentence
from graphinsight_core.method.layout import Layout
from graphinsight_core.method.retrieval import Facts, degree_line, facts_text, retrieve
from graphinsight_core.tasks.task import Need


def focus(layout: Layout, need: Need, nodes: Sequence[str]) -> Facts:
    return _LOOKUPS[need](layout, *nodes)


def _weight(layout: Layout, u: str, v: str) -> Facts:
    edges = _stored(layout, layout.graph.between(u, v))
    lines = [sentence(Edge(u, v, layout.graph.edges[edge].weight)) for edge in edges]
    return Facts((), edges, facts_text(lines), suffice=bool(edges))


def _link(layout: Layout, u: str, v: str) -> Facts:
    """An edge is said to be absent only if the base holds every edge of one of its ends."""
    directed = layout.graph.directed
    edges = _stored(layout, layout.graph.between(u, v))
    if not (edges or _holds_all(layout, u) or (not directed and _holds_all(layout, v))):
        return Facts()
    ends = f"from node {u} to node {v}" if directed else f"between node {u} and node {v}"
    line = f"There is {'a' if edges else 'no'} direct connection {ends}."
    return Facts((), edges, facts_text([line]), suffice=True)


def _degrees(layout: Layout, *nodes: str) -> Facts:
    if not all(map(layout.has_degree, nodes)):
        return retrieve(layout, nodes)
    lines = [degree_line(layout.graph, node) for node in nodes]
    return Facts(nodes, (), facts_text(lines), suffice=True)


def _neighbors(layout: Layout, *nodes: str) -> Facts:
    graph = layout.graph
    neighbor = "out-neighbor" if graph.directed else "neighbor"
    lines, edges = [], []
    for node in nodes:
        leaving = _stored(layout, graph.leaving(node) if node in graph.index else ())
        links = [edge for edge in leaving if graph.edges[edge].other_end(node) != node]
        lines += [f"Node {node} has {neighbor} {graph.edges[e].other_end(node)};" for e in links]
        lines += [f"Node {node} has no {neighbor}s;"] * (not links and _holds_all(layout, node))
        edges += links
    complete = all(_holds_all(layout, node) for node in nodes)
    return Facts((), tuple(edges), facts_text(lines), suffice=complete)


def _in_neighbors(layout: Layout, node: str) -> Facts:
    """The base holds no in-degree, so it can never know that it has them all."""
    graph = layout.graph
    touching = _stored(layout, graph.incident.get(node, ()))
    edges = tuple(edge for edge in touching if graph.edges[edge].source != node)
    lines = [f"Node {graph.edges[edge].source} has an edge to node {node};" for edge in edges]
    return Facts((), edges, facts_text(lines))


def _stored(layout: Layout, edges: Sequence[int]) -> tuple[int, ...]:
    return tuple(filter(layout.is_stored, edges))


def _holds_all(layout: Layout, node: str) -> bool:
    """Whether the stored edges that leave a node add up to its stored degree."""
    if not layout.has_degree(node):
        return False
    graph = layout.graph
    held = [graph.edges[edge] for edge in _stored(layout, graph.leaving(node))]
    loops = 0 if graph.directed else sum(edge.source == edge.target for edge in held)
    return len(held) + loops == graph.degrees[node]


_LOOKUPS: dict[Need, Callable[..., Facts]] = {
    "weight": _weight,
    "link": _link,
    "degrees": _degrees,
    "neighbors": _neighbors,
    "in_neighbors": _in_neighbors,
}
