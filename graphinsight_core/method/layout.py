"""A graph as one method arranges it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.method import walks
from graphinsight_core.method.base import Base
from graphinsight_core.method.blocks import Blocks, Numbers
from graphinsight_core.method.curve import Curve, nearest_curve
from graphinsight_core.method.fitting import compact_base, fitted_order
from graphinsight_core.method.methods import Method
from graphinsight_core.method.placement import Placement, Region, place
from graphinsight_core.method.settings import MethodSettings


class Sentence(NamedTuple):
    """An edge as it is told, with its block's centre, its region and whether the base holds it."""

    source: str
    target: str
    weight: float | None
    block: str
    region: Region
    stored: bool


@dataclass(frozen=True, eq=False)
class Layout:
    graph: Graph
    method: Method
    placement: Placement  # gives every method the same blocks and regions
    order: Numbers  # the edge at each position
    base: Base  # what it would retrieve from, if it retrieves
    curve: Curve | None  # the model's, at the length most like this one
    # For experiments: these edges, and nothing else, are retrieved for any question.
    pinned: tuple[int, ...] = ()

    @cached_property
    def positions(self) -> Numbers:
        """The position of each edge."""
        return np.argsort(self.order)

    @cached_property
    def written(self) -> Sequence[Edge]:
        """The graph's edges, each with its ends in the order that this layout names them."""
        if self.graph.directed:
            return self.graph.edges
        if self.method.order in ("placed", "importance", "fitted"):
            return _centre_first(self.graph, self.placement.blocks)
        sources, targets = self.graph.ends
        is_table = self.method.form != "sentences"
        return _turned(self.graph, sources > targets) if is_table else self.graph.edges

    def is_stored(self, edge: int) -> bool:
        return self.method.retrieval and bool(self.base.edges[edge])

    def has_degree(self, node: str) -> bool:
        place = self.graph.index.get(node)
        return self.method.retrieval and place is not None and bool(self.base.degrees[place])

    def sentences(self) -> list[Sentence]:
        blocks, regions = self.placement.blocks, self.placement.regions
        sentences = []
        for position, edge in enumerate(self.order.tolist()):
            source, target, weight = self.written[edge]
            centre, region = blocks.centres[blocks.of_edge[edge]], regions.at(position)
            sentences.append(Sentence(source, target, weight, centre, region, self.is_stored(edge)))
        return sentences


@lru_cache(maxsize=4)
def _centre_first(graph: Graph, blocks: Blocks) -> list[Edge]:
    centres = np.array([graph.index[centre] for centre in blocks.centres], dtype=np.intp)
    return _turned(graph, graph.ends[0] != centres[blocks.of_edge])


def _turned(graph: Graph, which: NDArray[np.bool_]) -> list[Edge]:
    return [
        Edge(edge.target, edge.source, edge.weight) if turn else edge
        for edge, turn in zip(graph.edges, which.tolist(), strict=True)
    ]


@lru_cache(maxsize=8)
def lay_out(graph: Graph, method: Method, settings: MethodSettings) -> Layout:
    placement, curve = place(graph, settings), nearest_curve(settings.curves, len(graph.edges))
    base = Base.of_edges(graph, placement.stored)
    if method.is_fitted:
        base = compact_base(graph, base, settings.measure)
        order = fitted_order(placement.blocks, base, curve)
    else:
        order = np.asarray(_order(graph, method, placement, settings.seed), dtype=np.intp)
    return Layout(graph, method, placement, order, base, curve)


def _order(graph: Graph, method: Method, placement: Placement, seed: int) -> Numbers | list[int]:
    if method.form != "sentences":
        rows, columns = graph.ends if graph.directed else np.sort(graph.ends, axis=0)
        return np.lexsort((columns, rows))
    match method.order:
        case "source":
            return np.arange(len(graph.edges))
        case "placed" | "fitted":
            return placement.order
        case "importance":
            return np.argsort(placement.blocks.of_edge, kind="stable")
        case "shuffled":
            return random.Random(seed).sample(range(len(graph.edges)), len(graph.edges))
        case "bfs":
            return walks.breadth_first(graph)
        case "dfs":
            return walks.depth_first(graph)
        case "sp":
            return walks.shortest_path_first(graph)
