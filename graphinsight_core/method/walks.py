"""Edge orders that follow a walk through the graph.

Each lists every edge once. It follows edges both ways, and starts each component at the node
that the graph names first.
"""

import heapq
from collections.abc import Callable
from itertools import count

from graphinsight_core.graphs.graph import Edge, Graph


def breadth_first(graph: Graph) -> list[int]:
    return _nearest_first(graph, lambda edge: 1)


def shortest_path_first(graph: Graph) -> list[int]:
    return _nearest_first(graph, lambda edge: 1 if edge.weight is None else abs(edge.weight))


def _nearest_first(graph: Graph, length: Callable[[Edge], float]) -> list[int]:
    """Visit nodes by distance from the start, each listing the edges not yet listed."""
    order: list[int] = []
    visited: set[str] = set()
    arrival = count()
    for start in graph.nodes:
        waiting = [(0.0, next(arrival), start)]
        while waiting:
            distance, _, node = heapq.heappop(waiting)
            if node in visited:
                continue
            for number in graph.incident[node]:
                edge = graph.edges[number]
                if (other := edge.other_end(node)) not in visited:
                    order.append(number)
                    heapq.heappush(waiting, (distance + length(edge), next(arrival), other))
            visited.add(node)
    return order


def depth_first(graph: Graph) -> list[int]:
    listed: dict[int, None] = {}
    visited: set[str] = set()
    for start in graph.nodes:
        if start in visited:
            continue
        visited.add(start)
        path = [(start, iter(graph.incident[start]))]
        while path:
            node, edges = path[-1]
            if (number := next(edges, None)) is None:
                path.pop()
                continue
            listed[number] = None
            if (other := graph.edges[number].other_end(node)) not in visited:
                visited.add(other)
                path.append((other, iter(graph.incident[other])))
    return list(listed)
