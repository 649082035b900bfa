"""Smaller graphs cut from a big one. Each is a graph in its own right, with its own truth."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush
from itertools import islice

import networkx as nx
import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import rank_nodes, simple_network

PART_LABELS = {
    "connected": "Connected nodes",
    "top": "Top PageRank nodes",
    "ego": "Ego network",
    "core": "k-core",
}


@dataclass(frozen=True)
class Part:
    """`size` is the number of nodes, the radius around `centre`, or the k of the core."""

    kind: str
    size: int
    centre: str = ""


def cut(graph: Graph, part: Part) -> Graph:
    """The chosen nodes and every edge among them. Direction plays no part in the choice."""
    kept: Set[str]
    if part.kind == "connected":
        kept = set(islice(_growing(graph), part.size))
        title = f"{len(kept)} nodes"
    elif part.kind == "top":
        _, ranking = rank_nodes(graph, "pagerank")
        kept = {graph.nodes[place] for place in ranking[: part.size]}
        title = f"top {len(kept)} nodes"
    elif part.kind == "ego":
        kept, title = _around(graph, part.centre, part.size), f"within {part.size} of {part.centre}"
    elif part.kind == "core":
        kept, title = _core(graph, part.size), f"{part.size}-core"
    else:
        raise InputError(f"No kind of part is called {part.kind!r}: {', '.join(PART_LABELS)}.")
    edges = tuple(edge for edge in graph.edges if edge.source in kept and edge.target in kept)
    if not edges:
        raise InputError(f"That part ({title}) has no edges. Choose a bigger one.")
    nodes = tuple(node for node in graph.nodes if node in kept)
    return graph.part(nodes, edges, f"{graph.name} ({title})")


def comfortable_size(
    graph: Graph, fits: Callable[[Graph], bool], edges: int = 300, nodes: int = 120
) -> int:
    """The most connected nodes whose part is quick to draw and `fits`, and at least two."""
    order = list(islice(_growing(graph), nodes))
    # A small part is cut from the largest, which is far quicker than from the whole.
    largest = cut(graph, Part("connected", nodes))

    def is_too_big(size: int) -> bool:
        kept = set(order[:size])
        among = [edge for edge in largest.edges if edge.source in kept and edge.target in kept]
        return len(among) > edges or not fits(largest.part(order[:size], among, graph.name))

    if not is_too_big(len(order)):
        return len(order)
    return 2 + bisect_left(range(3, len(order)), True, key=is_too_big)


def _growing(graph: Graph) -> Iterator[str]:
    """The largest component's top node, and then always the one with most edges to those so far.

    Ties go to the higher PageRank. When a component is used up, the next largest follows.
    """
    from scipy.sparse import coo_array, csgraph  # slow to import, and few graphs need a part

    links = coo_array((np.ones(len(graph.edges)), graph.ends), shape=(len(graph.nodes),) * 2)
    _, component = csgraph.connected_components(links, directed=False)
    rank = np.argsort(rank_nodes(graph, "pagerank")[1])
    taken, edges_to_taken = set[str](), Counter[str]()
    for start in np.lexsort((rank, -np.bincount(component)[component])):
        waiting = [(0, rank[start], graph.nodes[start])]
        while waiting:
            *_, node = heappop(waiting)
            if node in taken:
                continue
            taken.add(node)
            yield node
            for other in (graph.edges[edge].other_end(node) for edge in graph.incident[node]):
                edges_to_taken[other] += 1
                heappush(waiting, (-edges_to_taken[other], rank[graph.index[other]], other))


def _around(graph: Graph, centre: str, radius: int) -> Set[str]:
    if centre not in graph.index:
        raise InputError(f"The graph has no node {centre!r}.")
    reached = {centre}
    rim = {centre}
    while rim and radius > 0:
        rim = {graph.edges[n].other_end(node) for node in rim for n in graph.incident[node]}
        rim -= reached
        reached |= rim
        radius -= 1
    return reached


def _core(graph: Graph, k: int) -> Set[str]:
    depths = _core_numbers(graph)
    if k > (deepest := max(depths.values())):
        raise InputError(f"The graph has no {k}-core: its deepest is the {deepest}-core.")
    return {node for node, depth in depths.items() if depth >= k}


@lru_cache(maxsize=1)
def _core_numbers(graph: Graph) -> dict[str, int]:
    return dict(nx.core_number(simple_network(graph)))
