"""Retrievers: what the base holds, and what is looked up in it for a query."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from graphinsight_core.encodings.lines import Line, Section, sentence
from graphinsight_core.graphs.graph import Edge, Graph, name_order
from graphinsight_core.graphs.importance import rank_nodes
from graphinsight_core.methods.layout import Extent, Facts, Layout, RetrievalBase
from graphinsight_core.methods.placement import Numbers, place
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.knowledge import facts_of
from graphinsight_core.tasks.query import Query
from graphinsight_core.tasks.task import Need


def papers_base(graph: Graph, settings: MethodSettings) -> RetrievalBase:
    """The top weak subgraphs' edges, and the degrees of their ends (Equations 5 and 6)."""
    edges, degrees = place(graph, settings).stored, np.zeros(len(graph.nodes), dtype=np.bool_)
    for ends in graph.ends:
        degrees[ends[edges]] = True
    return RetrievalBase(edges, degrees)


@lru_cache(maxsize=4)
def compact_base(graph: Graph, settings: MethodSettings) -> RetrievalBase:
    """As many edges and degrees as the paper's, chosen so that most nodes have all their edges.

    The degrees are those of the top nodes, which are the hardest to count.
    """
    like, ranking = papers_base(graph, settings), rank_nodes(graph, settings.measure)[1]
    edges = np.ones(len(graph.edges), dtype=np.bool_)
    edges[_close_knit(graph, ranking, int((~like.edges).sum()))] = False
    degrees = np.zeros(len(graph.nodes), dtype=np.bool_)
    degrees[ranking[: like.degrees.sum()]] = True
    return RetrievalBase(edges, degrees)


def _close_knit(graph: Graph, ranking: Numbers, count: int) -> list[int]:
    """Edges among a few unimportant nodes. The node with most edges into the group joins next."""
    rank = {graph.nodes[node]: place for place, node in enumerate(ranking.tolist())}
    waiting = sorted((0, -place, node) for node, place in rank.items())
    group, links, edges = set[str](), Counter[str](), list[int]()
    while len(edges) < count:
        node = heapq.heappop(waiting)[2]
        if node in group:
            continue
        group.add(node)
        for edge in graph.incident[node]:
            if (other := graph.edges[edge].other_end(node)) in group:
                edges.append(edge)
            else:
                links[other] += 1
                heapq.heappush(waiting, (-links[other], -rank[other], other))
    return edges[:count]


def retrieve(layout: Layout, query: Query) -> Facts:
    if layout.pinned:
        return _facts(_edge_lines(layout, layout.pinned))
    return layout.method.retriever.look_up(layout, query) if layout.method.retriever else Facts()


def by_nodes(layout: Layout, query: Query) -> Facts:
    """Each asked node's full-graph degree, and its stored edges (Equations 8 and 9)."""
    touching = [edge for node in query.nodes for edge in layout.graph.incident.get(node, ())]
    nodes = tuple(filter(layout.has_degree, dict.fromkeys(query.nodes)))
    edges = _edge_lines(layout, dict.fromkeys(_stored(layout, touching)))
    return _facts([*_degree_lines(layout.graph, nodes), *edges], degrees=nodes)


def focused(layout: Layout, query: Query) -> Facts:
    """Only what the task needs, in the question's own words.

    The description is then cut to what the base lacks, or left out if the facts suffice.
    """
    if query.task is None or query.task.need is None:
        return by_nodes(layout, query)
    return _FOCUSED[query.task.need](layout, query)


def focused_or_degrees(layout: Layout, query: Query) -> Facts:
    """As `focused`, but nodes that are to be ranked get every stored degree at once.

    `calibrated` retrieves the same, node by node, once the model has named them.
    """
    if not (query.task and query.task.ranks_degrees):
        return focused(layout, query)
    nodes = tuple(filter(layout.has_degree, layout.graph.nodes))
    return _facts(_degree_lines(layout.graph, nodes), degrees=nodes)


def read_facts(layout: Layout, query: Query, facts: Facts) -> Answer | None:
    """The answer that retrieved facts give, or a fixed guess where they do not settle it."""
    if (task := query.task) is None:
        return None
    degrees = {node: layout.graph.degrees[node] for node in facts.degrees}
    if task.ranks_degrees:
        ranked = sorted(degrees, key=lambda node: (-degrees[node], name_order(node)))
        return frozenset(ranked[: query.k])
    if task.need == "degrees" and facts.suffice:  # all that is known of these nodes: a star each
        edges = [Edge(node, f"{node}\0") for node, count in degrees.items() for _ in range(count)]
    elif facts.suffice or (task.need and task.kind == "nodes"):  # a list is right as far as it goes
        edges = [layout.graph.edges[edge] for edge in dict.fromkeys(facts.edges)]
    else:
        return guess(query)
    stated = Graph.from_edges(edges, nodes=query.nodes, directed=layout.graph.directed)
    return task.solve(stated, *query.arguments).truth


def guess(query: Query) -> Answer:
    """No; the middle of the weights 1 to 5; the asked node; or nothing."""
    guesses: dict[str, Answer] = {
        "yes_no": False,
        "number": 3,
        "node": "".join(query.nodes[:1]),
        "text": "",
    }
    return guesses.get(query.task.kind if query.task else "", frozenset[str]())


def _weight(layout: Layout, query: Query) -> Facts:
    (u, v), edges = query.nodes, _stored_between(layout, *query.nodes)
    lines = [Line(sentence(Edge(u, v, layout.graph.edges[n].weight)), (n,)) for n in edges]
    return _facts(lines, "none" if edges else "unstored")


def _link(layout: Layout, query: Query) -> Facts:
    """An edge is said to be absent only if the base holds every edge of one of its ends."""
    (u, v), directed = query.nodes, layout.graph.directed
    edges = _stored_between(layout, u, v)
    if not (edges or _holds_all(layout, u) or (not directed and _holds_all(layout, v))):
        return Facts(extent="unstored")
    ends = f"from node {u} to node {v}" if directed else f"between node {u} and node {v}"
    text = f"There is {'a' if edges else 'no'} direct connection {ends}."
    return _facts([Line(text, edges)], "none")


def _degrees(layout: Layout, query: Query) -> Facts:
    if not all(map(layout.has_degree, query.nodes)):
        return replace(by_nodes(layout, query), extent="unstored")
    return _facts(_degree_lines(layout.graph, query.nodes), "none", query.nodes)


def _neighbors(layout: Layout, query: Query) -> Facts:
    graph, lines = layout.graph, []
    neighbor = "out-neighbor" if graph.directed else "neighbor"
    for node in query.nodes:
        links = [
            Line(f"Node {node} has {neighbor} {other};", (edge,))
            for edge in _stored(layout, graph.leaving(node) if node in graph.index else ())
            if (other := graph.edges[edge].other_end(node)) != node
        ]
        lines += links
        if not links and _holds_all(layout, node):
            lines.append(Line(f"Node {node} has no {neighbor}s;"))
    complete = all(_holds_all(layout, node) for node in query.nodes)
    return _facts(lines, "none" if complete else "unstored")


def _in_neighbors(layout: Layout, query: Query) -> Facts:
    """The base holds no in-degree, so it can never know that it has them all."""
    graph, (node,) = layout.graph, query.nodes
    lines = [
        Line(f"Node {source} has an edge to node {node};", (edge,))
        for edge in _stored(layout, graph.incident.get(node, ()))
        if (source := graph.edges[edge].source) != node
    ]
    return _facts(lines, "unstored")


def _related(layout: Layout, query: Query) -> Facts:
    graph, (node, *others), (relation,) = layout.graph, query.nodes, query.relations
    edges = _stored(layout, facts_of(graph, node, relation) if node in graph.index else ())
    is_stated = any(graph.edges[edge].other_end(node) in others for edge in edges)
    if not (is_stated or _holds_all(layout, node)):
        return _facts(_edge_lines(layout, edges), "unstored")
    none = Line(f"Node {node} has no edge with relation {relation};")
    return _facts(_edge_lines(layout, edges) or [none], "none")


_FOCUSED: dict[Need, Callable[[Layout, Query], Facts]] = {
    "weight": _weight,
    "link": _link,
    "degrees": _degrees,
    "neighbors": _neighbors,
    "in_neighbors": _in_neighbors,
    "facts": _related,
}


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


def _stored_between(layout: Layout, u: str, v: str) -> tuple[int, ...]:
    return _stored(layout, layout.graph.between(u, v) if u in layout.graph.index else ())


def _degree_lines(graph: Graph, nodes: Iterable[str]) -> list[Line]:
    degree = "out-degree" if graph.directed else "degree"
    return [Line(f"The {degree} of node {node} is {graph.degrees[node]};") for node in nodes]


def _edge_lines(layout: Layout, edges: Iterable[int]) -> list[Line]:
    written = layout.written
    return [_edge_line(written[number], number) for number in edges]


@lru_cache(maxsize=2**15)  # a hub's edges are retrieved for question after question
def _edge_line(edge: Edge, number: int) -> Line:
    return Line(sentence(edge), (number,))


def _facts(lines: Sequence[Line], extent: Extent = "whole", degrees: tuple[str, ...] = ()) -> Facts:
    section = Section.of(Line("Some facts from this graph:"), *lines) if lines else Section()
    return Facts(section, degrees, tuple(edge for line in lines for edge in line.edges), extent)
