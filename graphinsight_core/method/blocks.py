"""Splitting a graph into blocks (Algorithm 1)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import Scores, rank_nodes

Numbers = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Blocks:
    """Blocks are numbered from 0 by falling importance. Every edge is in exactly one."""

    centres: tuple[str, ...]
    importance: Scores
    sizes: Numbers
    of_edge: Numbers

    def __len__(self) -> int:
        return len(self.centres)

    def edges(self, block: int) -> list[int]:
        return [int(edge) for edge in np.flatnonzero(self.of_edge == block)]


@lru_cache(maxsize=8)
def find_blocks(graph: Graph, measure: str = "pagerank") -> Blocks:
    """By falling importance, each node takes all its unused edges.

    So an edge belongs to whichever of its ends ranks higher.

    >>> from graphinsight_core.graphs.samples import sample_graph
    >>> blocks = find_blocks(sample_graph("karate"))
    >>> blocks.centres[:2], blocks.sizes[:2].tolist()
    (('33', '0'), [17, 16])
    """
    scores, ranking = rank_nodes(graph, measure)
    rank = np.argsort(ranking)
    sources, targets = graph.ends
    owner_ranks, of_edge, sizes = np.unique(
        np.minimum(rank[sources], rank[targets]), return_inverse=True, return_counts=True
    )
    owners = ranking[owner_ranks]
    return Blocks(tuple(graph.nodes[n] for n in owners.tolist()), scores[owners], sizes, of_edge)
