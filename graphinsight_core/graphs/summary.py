"""A graph's counts, for people and for programs."""

import math
from dataclasses import dataclass
from functools import lru_cache

from graphinsight_core.graphs.graph import Graph


@dataclass(frozen=True)
class Summary:
    nodes: int
    edges: int
    directed: bool
    self_loops: int
    parallel_edges: int
    isolated_nodes: int
    weight_sum: float | None
    relations: tuple[str, ...] | None
    node_types: tuple[str, ...] | None


@lru_cache(maxsize=4)
def summarise(graph: Graph) -> Summary:
    return Summary(
        len(graph.nodes),
        len(graph.edges),
        graph.directed,
        graph.self_loops,
        graph.parallel_edges,
        len(graph.isolated),
        math.fsum(edge.weight or 0 for edge in graph.edges) if graph.weighted else None,
        graph.relations or None,
        tuple(sorted({*graph.types} - {""})) or None,
    )


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "edge"), counted(1200, "edge")
    ('1 edge', '1,200 edges')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(graph: Graph) -> str:
    return (
        f"{counted(len(graph.nodes), 'node')}, {counted(len(graph.edges), 'edge')}, "
        f"{'directed' if graph.directed else 'undirected'}, "
        f"{'weighted' if graph.weighted else 'unweighted'}"
        + (f", {counted(len(graph.relations), 'relation')}" if graph.relations else "")
    )
