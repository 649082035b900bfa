"""How much each node matters."""

from collections.abc import Callable
from functools import lru_cache

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Graph, name_order

DAMPING = 0.85
MAX_ITERATIONS = 100
# Scores closer than this, relatively, differ only by the order of floating-point sums.
_NOISE = 1e-10
# Exact betweenness walks every edge from every node; past this many visits, it samples nodes.
_BETWEENNESS_VISITS = 2_000_000

Scores = NDArray[np.float64]


def pagerank(graph: Graph) -> Scores:
    """Unweighted PageRank (Equation 3), in the order of `graph.nodes`.

    networkx's would first need its own copy of the graph, and it loosens its tolerance as the
    graph grows, which leaves near ties in the wrong order.
    """
    count = len(graph.nodes)
    sources, targets = graph.ends
    if not graph.directed:
        back = sources != targets
        sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
    leaving = np.bincount(sources, minlength=count)
    dead_ends = leaving == 0
    scores = np.full(count, 1 / count)
    for _ in range(MAX_ITERATIONS):
        shares = scores / np.maximum(leaving, 1)
        received = np.bincount(targets, shares[sources], count) + scores[dead_ends].sum() / count
        previous, scores = scores, DAMPING * received + (1 - DAMPING) / count
        if np.abs(scores - previous).sum() < 1e-14:
            break
    return scores


def degree(graph: Graph) -> Scores:
    """Edges in and out, since a subgraph takes both."""
    return np.bincount(np.concatenate(graph.ends), minlength=len(graph.nodes)).astype(float)


def betweenness(graph: Graph) -> Scores:
    network = simple_network(graph, directed=graph.directed)
    starts = max(2, _BETWEENNESS_VISITS // (len(graph.edges) + len(graph.nodes)))
    found = nx.betweenness_centrality(network, k=starts if starts < len(network) else None, seed=0)
    return np.array([found[node] for node in graph.nodes])


MEASURES: dict[str, Callable[[Graph], Scores]] = {
    "pagerank": pagerank,
    "degree": degree,
    "betweenness": betweenness,
}
OWN_MEASURE = "own"  # the scores that a graph carries in `importance`
MEASURE_LABELS = {
    "pagerank": "PageRank",
    "degree": "Degree",
    "betweenness": "Betweenness",
    OWN_MEASURE: "Your own measure",
}


@lru_cache(maxsize=8)
def rank_nodes(graph: Graph, measure: str) -> tuple[Scores, NDArray[np.intp]]:
    """Each node's score, and the nodes' places by falling score; ties go to the first name."""
    scores = np.array(graph.importance) if measure == OWN_MEASURE else MEASURES[measure](graph)
    falling = np.argsort(-scores)
    drops = -np.diff(scores[falling]) > _NOISE * scores[falling][:-1]
    tier = np.empty(len(scores), dtype=np.intp)
    tier[falling] = np.append(0, np.cumsum(drops))
    tied = np.flatnonzero(np.bincount(tier)[tier] > 1).tolist()
    by_name = np.zeros(len(scores), dtype=np.intp)
    by_name[sorted(tied, key=lambda place: name_order(graph.nodes[place]))] = np.arange(len(tied))
    return scores, np.lexsort((by_name, tier))


def simple_network(graph: Graph, *, directed: bool = False) -> nx.Graph:
    """The graph for networkx, without weights, parallel edges or self-loops."""
    network = nx.DiGraph() if directed else nx.Graph()
    network.add_nodes_from(graph.nodes)
    network.add_edges_from(edge[:2] for edge in graph.edges if edge.source != edge.target)
    return network
