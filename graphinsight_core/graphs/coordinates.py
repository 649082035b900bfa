"""Where to draw each node."""

from functools import lru_cache

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import simple_network

Points = NDArray[np.float64]

_ROUNDS = 60
_GAP = 0.8  # between separate parts, in edge lengths


@lru_cache(maxsize=8)
def coordinates(graph: Graph) -> Points:
    """A row of x and y for each node, the same every time. Parts stand side by side."""
    network = simple_network(graph)
    parts = sorted(
        (sorted(part, key=graph.index.__getitem__) for part in nx.connected_components(network)),
        key=len,
        reverse=True,
    )
    drawn = [_spread(nx.floyd_warshall_numpy(network.subgraph(part), part)) for part in parts]
    points = np.zeros((len(graph.nodes), 2))
    for part, placed in zip(parts, _shelve(drawn), strict=True):
        points[[graph.index[node] for node in part]] = placed
    return points


def _spread(hops: Points) -> Points:
    """Place nodes so that distances on the page match hops (stress majorisation).

    networkx's Kamada-Kawai layout does the same, but takes seconds on a few hundred nodes.
    """
    count = len(hops)
    if count == 1:
        return np.zeros((1, 2))
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-0.5 * centring @ hops**2 @ centring)
    start = vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
    # Nodes with the same neighbours would start on one spot, and never part.
    start += np.random.default_rng(0).normal(0, 0.05, start.shape)
    spots = start[:, 0] + 1j * start[:, 1]
    weights = (1 - np.eye(count)) / np.maximum(hops, 1) ** 2
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(_ROUNDS):
        pulls = weights * hops / np.maximum(np.abs(spots[:, None] - spots), 1e-9)
        spots = solver @ (pulls.sum(axis=1) * spots - pulls @ spots)
    return np.column_stack([spots.real, spots.imag])


def _shelve(parts: list[Points]) -> list[Points]:
    """Set parts in rows that fill a wide frame."""
    sizes = [np.ptp(part, axis=0) + _GAP for part in parts]
    row_width = max(sizes[0][0], 1.7 * np.sqrt(sum(size.prod() for size in sizes)))
    x = y = row_height = 0.0
    placed = []
    for part, (width, height) in zip(parts, sizes, strict=True):
        if x and x + width > row_width:
            x, y, row_height = 0.0, y + row_height, 0.0
        placed.append(part - part.min(axis=0) + (x, y))
        x, row_height = x + width, max(row_height, height)
    return placed
