"""A graph's subgraphs (Algorithm 1), where they go (Equation 4), and which are kept for retrieval.

In code a subgraph is called a block: one node, its centre, with the edges that it takes.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import Scores, rank_nodes
from graphinsight_core.methods.curve import Curve, sentence_recall
from graphinsight_core.methods.settings import MethodSettings, share_of

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Region = Literal["head", "middle", "tail"]
End = Literal["head", "tail"]
REGIONS: tuple[Region, ...] = ("head", "middle", "tail")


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

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> blocks = find_blocks(example_graph("karate"))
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


@dataclass(frozen=True)
class Regions:
    """How many sentences each region has."""

    head: int
    middle: int
    tail: int

    @classmethod
    def of(cls, sentences: int, settings: MethodSettings) -> "Regions":
        head = share_of(sentences, settings.alpha)
        tail = min(share_of(sentences, settings.beta), sentences - head)
        return cls(head, sentences - head - tail, tail)

    def at(self, position: int) -> Region:
        if position < self.head:
            return "head"
        return "middle" if position < self.head + self.middle else "tail"


@dataclass(frozen=True, eq=False)
class Placement:
    blocks: Blocks
    regions: Regions
    head: tuple[int, ...]  # the blocks sent to each end, most important first
    tail: tuple[int, ...]
    order: Numbers  # the edge at each position
    weak: Numbers  # the blocks with a sentence in the middle, most important first
    base: Numbers  # those of them that are stored
    stored: Mask  # for each edge, whether the base holds it

    def sent_to(self, end: End) -> int:
        """How many sentences went to an end; more than it has room for, if a block spills."""
        return int(self.blocks.sizes[list(getattr(self, end))].sum())

    @property
    def coverage(self) -> float:
        """The share of the middle's sentences that the base holds."""
        middle = self.order[self.regions.head :][: self.regions.middle]
        return float(self.stored[middle].mean()) if len(middle) else 1.0


@lru_cache(maxsize=8)
def place(graph: Graph, settings: MethodSettings) -> Placement:
    """Whole blocks go to the head and the tail in turn, while each has room.

    >>> from graphinsight_core.graphs.examples import example_graph
    >>> placement = place(example_graph("karate"), MethodSettings())
    >>> placement.regions.head, placement.sent_to("head")
    (4, 17)
    """
    blocks = find_blocks(graph, settings.measure)
    regions = Regions.of(len(graph.edges), settings)
    head, tail = _deal(blocks.sizes.tolist(), regions)
    sequence = [*head, *range(len(head) + len(tail), len(blocks)), *reversed(tail)]
    order = np.argsort(np.argsort(sequence)[blocks.of_edge], kind="stable")
    weak = np.unique(blocks.of_edge[order[regions.head :][: regions.middle]])
    base = weak[: share_of(len(weak), settings.gamma)]
    return Placement(blocks, regions, head, tail, order, weak, base, np.isin(blocks.of_edge, base))


def _deal(sizes: list[int], regions: Regions) -> tuple[tuple[int, ...], tuple[int, ...]]:
    room = [regions.head, regions.tail]
    ends: tuple[list[int], list[int]] = ([], [])
    turn = 0
    for block, size in enumerate(sizes):
        if max(room) <= 0:
            break
        end = turn if room[turn] > 0 else 1 - turn
        ends[end].append(block)
        room[end] -= size
        turn = 1 - end
    return tuple(ends[0]), tuple(ends[1])


def _importance_along(blocks: Blocks, order: Numbers) -> Scores:
    """Φ: each position's share of the importance. If no node has any, all have the same."""
    importance = blocks.importance[blocks.of_edge[order]]
    importance = importance if importance.any() else np.ones(len(order))
    return importance / float(importance.sum())


def divergence(blocks: Blocks, order: Numbers, curve: Curve | None = None) -> float:
    """KL(Φ ‖ Ψ) in nats (Equation 2): 0 when importance lies just where recall does."""
    phi, recall = _importance_along(blocks, order), sentence_recall(len(order), curve)
    psi, held = recall / recall.sum(), phi > 0
    return float((phi[held] * np.log(phi[held] / psi[held])).sum())


def expected_recall(
    blocks: Blocks, order: Numbers, curve: Curve | None = None, stored: Mask | None = None
) -> float:
    """The curve's prediction for a sentence that is drawn by its importance.

    One that is `stored` is said again just before the question, where the curve ends.
    """
    recall = sentence_recall(len(order), curve)
    if stored is not None:
        recall = np.where(stored[order], np.maximum(recall, recall[-1]), recall)
    return float(recall @ _importance_along(blocks, order))
