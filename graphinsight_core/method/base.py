"""The retrieval base: some of a graph's edges, and some of its nodes' degrees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Graph


@dataclass(frozen=True, eq=False)
class Base:
    edges: NDArray[np.bool_]  # for each edge, whether it is held
    degrees: NDArray[np.bool_]  # for each node

    @classmethod
    def of_edges(cls, graph: Graph, edges: NDArray[np.bool_]) -> "Base":
        """These edges, and the degrees of their ends (Equations 5 and 6)."""
        degrees = np.zeros(len(graph.nodes), dtype=np.bool_)
        for ends in graph.ends:
            degrees[ends[edges]] = True
        return cls(edges, degrees)
