"""An order and a base fitted to a curve of any shape."""

import numpy as np

from graphinsight_core.graphs.graph import Graph
from graphinsight_core.graphs.importance import rank_nodes
from graphinsight_core.method.base import Base
from graphinsight_core.method.blocks import Blocks, Numbers
from graphinsight_core.method.curve import Curve, sentence_recall


def fitted_order(blocks: Blocks, curve: Curve | None) -> Numbers:
    """The order of least KL divergence (Equation 2). It may split a block between the two ends.

    Only the sum of Φ log Ψ depends on the order, and that is largest when the n-th most important
    sentence takes the n-th best position.
    """
    by_importance = np.argsort(blocks.of_edge, kind="stable")
    order = np.empty_like(by_importance)
    order[_best_first(len(order), curve)] = by_importance
    return order


def fitted_base(
    graph: Graph, order: Numbers, curve: Curve | None, like: Base, measure: str
) -> Base:
    """As many edges and degrees as `like` holds.

    The edges are those least likely to be recalled, and the degrees those of the top nodes, which
    are the hardest to count.
    """
    edges = np.zeros(len(order), dtype=np.bool_)
    edges[order[_best_first(len(order), curve)[::-1][: like.edges.sum()]]] = True
    nodes = np.zeros(len(graph.nodes), dtype=np.bool_)
    nodes[rank_nodes(graph, measure)[1][: like.degrees.sum()]] = True
    return Base(edges, nodes)


def _best_first(sentences: int, curve: Curve | None) -> Numbers:
    return np.argsort(-sentence_recall(sentences, curve), kind="stable")
