"""Tasks about the whole graph. A plan here reads the description in pieces."""

from collections.abc import Iterable
from dataclasses import replace

import networkx as nx

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.graphs.importance import simple_network
from graphinsight_core.tasks.answers import Answer, pair
from graphinsight_core.tasks.micro import degree
from graphinsight_core.tasks.query import Steps
from graphinsight_core.tasks.task import Plan, Solution, Task, task

_MOST_PIECE_STEPS = 1024
_GRAPH = r"(this )?(graph|network|it)"


def _everything(graph: Graph) -> range:
    return range(len(graph.edges))


def busiest_first(graph: Graph, nodes: Iterable[str]) -> list[str]:
    return sorted(nodes, key=lambda node: (-graph.degrees[node], name_order(node)))


def tied_with(graph: Graph, node: str, among: Iterable[str]) -> frozenset[str]:
    return frozenset(other for other in among if graph.degrees[other] == graph.degrees[node])


# fmt: off
# The wording of this step, and of the largest weight's, is what small models got right most.
@task(
    "Nodes", "macro", "graph", "nodes",
    "Which nodes are mentioned?", prefill="The nodes mentioned are [",
)
def nodes_named(graph: Graph) -> Solution:
    return Solution(frozenset(graph.nodes), _everything(graph))


@task(
    "Edges", "macro", "graph", "edges",
    "Which edges are mentioned? List the answers in the format of '[(1, 2), (3, 4), ...]'.",
    prefill="The edges mentioned are [",
)
def edges_listed(graph: Graph) -> Solution:
    pairs = frozenset(pair(*edge[:2], graph.directed) for edge in graph.edges)
    return Solution(pairs, _everything(graph))


def _ask_nodes(steps: Steps) -> frozenset[str]:
    return frozenset[str]().union(*steps.of_pieces(nodes_named))


@task(
    "Node count", "macro", "graph", "number",
    "How many nodes are in this graph?",
    prefill="The number of nodes in this graph is ",
    paraphrases=rf"how many nodes( are| does {_GRAPH} have)?|number of nodes",
    synonyms="vertices total",
    plan=Plan(
        lambda steps: len(_ask_nodes(steps)),
        "Ask which nodes each piece of the description names; count them.", _MOST_PIECE_STEPS,
    ),
)
def node_count(graph: Graph) -> Solution:
    return Solution(len(graph.nodes), _everything(graph))


@task(
    "Maximum weight", "macro", "graph", "number",
    "What is the maximum weight of the edges in this graph?",
    prefill="The maximum weight of the edges in this graph is ",
    paraphrases=r"highest (edge )?weight( of edges?)?",
    synonyms="highest largest", needs_weights=True,
    plan=Plan(
        lambda steps: max(steps.of_pieces(LARGEST_WEIGHT), default=None),
        "Ask for the maximum in each piece of the description; take the largest.",
        _MOST_PIECE_STEPS,
    ),
)
def max_weight(graph: Graph) -> Solution:
    weights = [edge.weight or 0 for edge in graph.edges]
    heaviest = max(weights)
    return Solution(heaviest, [n for n, weight in enumerate(weights) if weight == heaviest])


LARGEST_WEIGHT: Task = replace(
    max_weight, wording="What is the largest weight?", prefill="The largest weight is "
)


@task(
    "Connected graph", "macro", "graph", "yes_no",
    "Is this graph a connected graph?",
    directed_wording="Is this graph weakly connected, that is, connected when the directions "
    "of its edges are ignored?",
    paraphrases=rf"is {_GRAPH} (weakly )?connected|is this (weakly )?connected graph",
)
def connected(graph: Graph) -> Solution:
    return Solution(nx.is_connected(simple_network(graph)), _everything(graph))


@task(
    "Has a cycle", "macro", "graph", "yes_no",
    "Does this graph contain a cycle?",
    directed_wording="Does this graph contain a directed cycle?",
    paraphrases=rf"(does {_GRAPH} (have|contain)|is|are) (directed )?cycles?",
    topic="cycle",
)
def has_cycle(graph: Graph) -> Solution:
    network = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_edges_from((u, v, number, {}) for number, (u, v, _) in enumerate(graph.edges))
    if graph.directed:
        is_acyclic = nx.is_directed_acyclic_graph(network)
    else:  # far quicker than nx.is_forest, which counts through a view of each component
        is_acyclic = len(graph.edges) == len(network) - nx.number_connected_components(network)
    if is_acyclic:
        return Solution(False, _everything(graph))
    return Solution(True, [number for _, _, number in nx.find_cycle(network)])


def _rank_degrees(steps: Steps, k: int) -> Answer:
    degrees = steps.of_each(degree, _ask_nodes(steps))
    return frozenset(sorted(degrees, key=lambda node: -degrees[node])[:k])


@task(
    "Top degrees", "macro", "graph", "nodes",
    "What are the nodes with the top {k} highest {degree}s in this graph?",
    prefill="The {k} nodes with the highest {degree}s are [",
    paraphrases=r"(which |top )?(?P<k>\d+) nodes (by|(with|have) highest) degrees?",
    topic="degree", default_k=3,
    plan=Plan(
        _rank_degrees,
        "Ask which nodes each piece of the description names, then their degrees; take the top.",
        _MOST_PIECE_STEPS,
    ),
)
def top_degree(graph: Graph, k: int) -> Solution:
    if k > len(graph.nodes):
        raise InputError(f"k is {k}, but the graph has only {len(graph.nodes)} nodes.")
    top = busiest_first(graph, graph.nodes)[:k]
    return Solution(frozenset(top), graph.leaving_any(top), tied_with(graph, top[-1], graph.nodes))
