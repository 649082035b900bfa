"""The `calibrated` method's base, and its order, which fits a curve of any shape."""

import heapq
from collections import Counter

import numpy as np

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import rank_nodes
from graphinsight_core.method.base import Base
from graphinsight_core.method.blocks import Blocks, Numbers
from graphinsight_core.method.curve import Curve, sentence_recall


def fitted_order(blocks: Blocks, base: Base, curve: Curve | None) -> Numbers:
    """The sentences that the base lacks take the best positions, and the rest follow Equation 2.

    Of its KL divergence only the sum of Φ log Ψ depends on the order, and that is largest when the
    n-th most important sentence takes the n-th best position. So a block may be split.
    """
    most_needed_first = np.lexsort((blocks.of_edge, base.edges))
    best_first = np.argsort(-sentence_recall(len(base.edges), curve), kind="stable")
    order = np.empty_like(most_needed_first)
    order[best_first] = most_needed_first
    return order


def compact_base(graph: Graph, like: Base, measure: str) -> Base:
    """As many edges and degrees as `like` holds, chosen so that most nodes have all their edges.

    The degrees are those of the top nodes, which are the hardest to count.
    """
    ranking = rank_nodes(graph, measure)[1]
    edges = np.ones(len(graph.edges), dtype=np.bool_)
    edges[_close_knit(graph, ranking, int((~like.edges).sum()))] = False
    degrees = np.zeros(len(graph.nodes), dtype=np.bool_)
    degrees[ranking[: like.degrees.sum()]] = True
    return Base(edges, degrees)


def _close_knit(graph: Graph, ranking: Numbers, count: int) -> list[int]:
    """Edges among few and lowly nodes: the group grows by whichever node has most edges into it."""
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
