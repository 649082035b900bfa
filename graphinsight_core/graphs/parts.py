"""Smaller graphs cut from a big one. Each is a graph in its own right, with its own truth."""

from bisect import bisect_left
from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import lru_cache

import networkx as nx
import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import rank_nodes, simple_network

PART_LABELS = {"top": "Top PageRank nodes", "ego": "Ego network", "core": "k-core"}


@dataclass(frozen=True)
class Part:
    """`size` is the number of top nodes, the radius around `centre`, or the k of the core."""

    kind: str
    size: int
    centre: str = ""


def cut(graph: Graph, part: Part) -> Graph:
    """The chosen nodes and every edge among them. Direction plays no part in the choice."""
    kept: Set[str]
    if part.kind == "top":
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


def comfortable_top(
    graph: Graph, fits: Callable[[Graph], bool], edges: int = 300, nodes: int = 120
) -> int:
    """The most top nodes whose part is quick to draw and `fits`, or the fewest with an edge."""
    rank = np.argsort(rank_nodes(graph, "pagerank")[1])
    # The size of the smallest such part that holds each edge.
    joins_at = np.sort(rank[np.array(graph.ends)].max(axis=0)) + 1
    too_many = joins_at[edges] if len(joins_at) > edges else len(graph.nodes) + 1
    least, most = int(joins_at[0]), int(max(joins_at[0], min(nodes, too_many - 1)))
    # A small part is cut from the largest, which is far quicker than from the whole.
    largest = cut(graph, Part("top", most))

    def is_too_big(size: int) -> bool:
        kept = [
            edge for edge in largest.edges if max(rank[graph.index[n]] for n in edge[:2]) < size
        ]
        nodes = [node for node in largest.nodes if rank[graph.index[node]] < size]
        return not fits(graph.part(nodes, kept, graph.name))

    if not is_too_big(most):
        return most
    return least + bisect_left(range(least + 1, most), True, key=is_too_big)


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
