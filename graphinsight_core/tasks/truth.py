"""Each task's true answer, and its evidence: the edges that decide it.

The graph of the evidence alone has the same answer. For a "no", the evidence is what a reader has
to look through to be sure.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.graphs.importance import simple_network
from graphinsight_core.tasks.answers import Answer, pair


@dataclass(frozen=True)
class Solution:
    truth: Answer
    evidence: Iterable[int]
    ties: frozenset[str] | frozenset[float] = frozenset()  # these may stand in for one another


def _everything(graph: Graph) -> range:
    return range(len(graph.edges))


def _leaving(graph: Graph, nodes: Iterable[str]) -> list[int]:
    return [edge for node in nodes for edge in graph.leaving(node)]


def _busiest_first(graph: Graph, nodes: Iterable[str]) -> list[str]:
    return sorted(nodes, key=lambda node: (-graph.degrees[node], name_order(node)))


def _tied_with(graph: Graph, node: str, among: Iterable[str]) -> frozenset[str]:
    return frozenset(other for other in among if graph.degrees[other] == graph.degrees[node])


def node_count(graph: Graph) -> Solution:
    return Solution(len(graph.nodes), _everything(graph))


def nodes_named(graph: Graph) -> Solution:
    return Solution(frozenset(graph.nodes), _everything(graph))


def max_weight(graph: Graph) -> Solution:
    weights = [edge.weight or 0 for edge in graph.edges]
    heaviest = max(weights)
    return Solution(heaviest, [n for n, weight in enumerate(weights) if weight == heaviest])


def connected(graph: Graph) -> Solution:
    return Solution(nx.is_connected(simple_network(graph)), _everything(graph))


def has_cycle(graph: Graph) -> Solution:
    network = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_edges_from((u, v, number, {}) for number, (u, v, _) in enumerate(graph.edges))
    acyclic = nx.is_directed_acyclic_graph if graph.directed else nx.is_forest
    if not graph.edges or acyclic(network):
        return Solution(False, _everything(graph))
    return Solution(True, [number for _, _, number in nx.find_cycle(network)])


def top_degree(graph: Graph, k: int) -> Solution:
    if k > len(graph.nodes):
        raise InputError(f"k is {k}, but the graph has only {len(graph.nodes)} nodes.")
    top = _busiest_first(graph, graph.nodes)[:k]
    return Solution(frozenset(top), _leaving(graph, top), _tied_with(graph, top[-1], graph.nodes))


def has_edge(graph: Graph, u: str, v: str) -> Solution:
    joining = graph.between(u, v)
    return Solution(bool(joining), joining or [*graph.incident[u], *graph.incident[v]])


def degree(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u], graph.leaving(u))


def is_leaf(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u] == 1, graph.leaving(u))


def even_degree(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u] % 2 == 0, graph.leaving(u))


def degree_greater(graph: Graph, u: str, v: str) -> Solution:
    return Solution(graph.degrees[u] > graph.degrees[v], _leaving(graph, (u, v)))


def has_common_neighbor(graph: Graph, u: str, v: str) -> Solution:
    shared = graph.neighbors(u) & graph.neighbors(v)
    links = [n for end in (u, v) for node in shared for n in graph.between(end, node)]
    return Solution(bool(shared), links or _leaving(graph, (u, v)))


def _edges_named(graph: Graph, u: str, v: str) -> list[int]:
    if not (joining := graph.between(u, v)):
        link = f"from {u!r} to {v!r}" if graph.directed else f"between {u!r} and {v!r}"
        raise InputError(f"This task is about an edge, and there is none {link}.")
    return joining


def edge_weight(graph: Graph, u: str, v: str) -> Solution:
    joining = _edges_named(graph, u, v)
    weights = [graph.edges[number].weight or 0 for number in joining]
    return Solution(weights[0], joining, frozenset(weights))


def neighbors(graph: Graph, u: str) -> Solution:
    links = [n for n in graph.leaving(u) if graph.edges[n].other_end(u) != u]
    return Solution(graph.neighbors(u), links)


def in_neighbors(graph: Graph, u: str) -> Solution:
    links = [n for n in graph.incident[u] if graph.edges[n].source != u]
    return Solution(frozenset(graph.edges[n].source for n in links), links)


def is_complete(graph: Graph, *nodes: str) -> Solution:
    links = [graph.between(u, v) for u, v in permutations(nodes, 2)]
    evidence = [n for joining in links for n in joining] if all(links) else _leaving(graph, nodes)
    return Solution(all(links), evidence)


def top_second_neighbor(graph: Graph, u: str) -> Solution:
    first = graph.neighbors(u)
    second = {node for neighbor in first for node in graph.neighbors(neighbor)} - {u}
    if not second:
        raise InputError(f"Node {u!r} has no neighbour's neighbour to choose from.")
    best = _busiest_first(graph, second)[0]
    return Solution(best, _leaving(graph, {u, *first, *second}), _tied_with(graph, best, second))


def _ring(graph: Graph, centre: str, k: int) -> tuple[frozenset[str], set[str]]:
    """The nodes at distance exactly k, and those nearer."""
    ring = frozenset({centre})
    nearer: set[str] = set()
    for _ in range(min(k, len(graph.nodes))):
        nearer |= ring
        ring = frozenset(node for inner in ring for node in graph.neighbors(inner)) - nearer
    return ring, nearer


def k_order_neighbors(graph: Graph, u: str, k: int) -> Solution:
    ring, nearer = _ring(graph, u, k)
    return Solution(ring, _leaving(graph, nearer))


def common_k_order_neighbors(graph: Graph, u: str, v: str, k: int) -> Solution:
    (around_u, nearer_u), (around_v, nearer_v) = _ring(graph, u, k), _ring(graph, v, k)
    return Solution(around_u & around_v, _leaving(graph, nearer_u | nearer_v))


def neighbors_linked_to(graph: Graph, u: str, v: str) -> Solution:
    linked = frozenset(node for node in graph.neighbors(u) if v in graph.neighbors(node))
    return Solution(linked, [*graph.leaving(u), *graph.incident[v]])


def edge_common_neighbors(graph: Graph, u: str, v: str) -> Solution:
    _edges_named(graph, u, v)
    return Solution(graph.neighbors(u) & graph.neighbors(v), _leaving(graph, (u, v)))


def _as_pairs(graph: Graph, edges: Sequence[int]) -> Answer:
    return frozenset(pair(*graph.edges[n][:2], graph.directed) for n in edges)


def connected_edges(graph: Graph, u: str, v: str) -> Solution:
    _edges_named(graph, u, v)
    touching = [*graph.incident[u], *graph.incident[v]]
    return Solution(_as_pairs(graph, touching), touching)


def neighbor_pairs(graph: Graph, u: str) -> Solution:
    around = graph.neighbors(u)
    among = [
        number
        for node in around
        for number in graph.leaving(node)
        if (other := graph.edges[number].other_end(node)) in around and other != node
    ]
    return Solution(_as_pairs(graph, among), [*graph.leaving(u), *among])
