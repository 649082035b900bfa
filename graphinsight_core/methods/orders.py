"""The orders of a description's edges. Each lists every edge once.

A walk follows edges both ways, and starts each component at the node that the graph names first.
"""

import heapq
import random
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import count

import numpy as np

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.curve import nearest_curve, sentence_recall
from graphinsight_core.methods.layout import Method, Order
from graphinsight_core.methods.placement import Blocks, Numbers, find_blocks, place
from graphinsight_core.methods.retrieval import compact_base
from graphinsight_core.methods.settings import MethodSettings


def turned(graph: Graph, which: Iterable[bool]) -> list[Edge]:
    """An edge with a relation is never turned, since it would then say something else."""
    return [
        edge.reversed() if turn and not edge.relation else edge
        for edge, turn in zip(graph.edges, which, strict=True)
    ]


def _centre_first(graph: Graph, settings: MethodSettings) -> list[Edge]:
    return _turned_to_centres(graph, find_blocks(graph, settings.measure))


@lru_cache(maxsize=4)  # no slider changes the subgraphs
def _turned_to_centres(graph: Graph, blocks: Blocks) -> list[Edge]:
    centres = np.array([graph.index[centre] for centre in blocks.centres], dtype=np.intp)
    return turned(graph, (graph.ends[0] != centres[blocks.of_edge]).tolist())


def _upper_half(graph: Graph, _: MethodSettings) -> list[Edge]:
    return turned(graph, np.greater(*graph.ends).tolist())


def _by_row_and_column(graph: Graph, _: MethodSettings) -> Numbers:
    rows, columns = graph.ends if graph.directed else np.sort(graph.ends, axis=0)
    return np.lexsort((columns, rows))


def _by_importance(graph: Graph, settings: MethodSettings) -> Numbers:
    return np.argsort(find_blocks(graph, settings.measure).of_edge, kind="stable")


def _shuffled(graph: Graph, settings: MethodSettings) -> list[int]:
    return random.Random(settings.seed).sample(range(len(graph.edges)), len(graph.edges))


def _fitted(graph: Graph, settings: MethodSettings) -> Numbers:
    """The sentences that the base lacks take the best positions, and the rest follow Equation 2.

    Of its KL divergence only the sum of Φ log Ψ depends on the order, and that is largest when the
    n-th most important sentence takes the n-th best position. This may split a subgraph.
    """
    blocks, stored = find_blocks(graph, settings.measure), compact_base(graph, settings).edges
    recall = sentence_recall(len(stored), nearest_curve(settings.curves, len(stored)))
    order = np.empty(len(stored), dtype=np.intp)
    order[np.argsort(-recall, kind="stable")] = np.lexsort((blocks.of_edge, stored))
    return order


def _nearest_first(graph: Graph, settings: MethodSettings, by_weight: bool = False) -> list[int]:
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
                    length = abs(edge.weight) if by_weight and edge.weight is not None else 1
                    heapq.heappush(waiting, (distance + length, next(arrival), other))
            visited.add(node)
    return order


def _depth_first(graph: Graph, _: MethodSettings) -> list[int]:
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


SOURCE = Order(lambda graph, _: np.arange(len(graph.edges)))
BY_ROW_AND_COLUMN = Order(_by_row_and_column, orient=_upper_half)
PLACED = Order(
    lambda graph, settings: place(graph, settings).order,
    ("alpha", "beta", "measure"),
    _centre_first,
)
FITTED = Order(_fitted, ("alpha", "beta", "gamma", "measure", "curves"), _centre_first)

# The methods that are an order and nothing else: the paper's baselines, and ours.
# fmt: off
PAPERS_ORDERS = (
    Method(
        "bfs", "Breadth-first", "The edges spread out from the first node, a step at a time.",
        Order(_nearest_first),
    ),
    Method(
        "dfs", "Depth-first", "The edges follow each path to its end before they turn back.",
        Order(_depth_first),
    ),
    Method(
        "sp", "Shortest path", "The edges nearest to the first node, by weight, come first.",
        Order(partial(_nearest_first, by_weight=True)),
    ),
)
OUR_ORDERS = (
    Method(
        "shuffled", "Shuffled", "The edges stand in random order, as a check on the other orders.",
        Order(_shuffled, ("seed",)),
    ),
    Method(
        "pagerank", "By importance",
        "The subgraphs run from most to least important, and none is moved to the end.",
        Order(_by_importance, ("measure",), _centre_first),
    ),
)
