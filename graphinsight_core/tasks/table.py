"""The table of tasks. Their wording follows the paper's appendices A and H."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks import truth
from graphinsight_core.tasks.answers import Kind

Level = Literal["macro", "micro", "composite"]
# What a task is asked about: the whole graph, a node, any two, the ends of an edge, two or more.
Subject = Literal["graph", "node", "pair", "edge", "group"]
# What self-loops and parallel edges make unclear, so that the question has to explain it.
Topic = Literal["", "degree", "cycle", "neighbors", "weight"]

NODE_LIST = "List the answers in the format of '[1, 2, ...]'."
EDGE_LIST = "List the answers in the format of '[(1, 2), (3, 4), ...]'."
_NOT_NEARER = "Note that the {k}-order {neighbors} do not include those of a lower order."


@dataclass(frozen=True)
class Task:
    """In the texts, {degree} and {neighbors} gain "out-" on a directed graph."""

    solve: Callable[..., truth.Solution]  # takes the graph, the nodes, and k if there is one
    label: str
    level: Level
    subject: Subject
    kind: Kind
    wording: str
    stem: str = "The answer (Yes or No) is:"
    directed_wording: str = ""
    topic: Topic = ""
    default_k: int | None = None
    needs_weights: bool = False

    @property
    def key(self) -> str:
        return self.solve.__name__

    def obstacle(self, graph: Graph) -> str:
        """Why the task cannot be asked of a graph; empty if it can."""
        if self.subject == "edge" and not graph.edges:
            return "the graph has no edges"
        if self.needs_weights and not graph.weighted:
            return "the graph has no weights"
        if self.subject in ("pair", "group") and len(graph.nodes) < 2:
            return "the graph has only one node"
        return ""


# fmt: off
_TASKS = (
    Task(
        truth.node_count, "Node count", "macro", "graph", "number",
        "How many nodes are in this graph?",
        stem="The number of nodes in this graph is ",
    ),
    Task(
        truth.max_weight, "Maximum weight", "macro", "graph", "number",
        "What is the maximum weight of the edges in this graph?",
        stem="The maximum weight of the edges in this graph is ", needs_weights=True,
    ),
    Task(
        truth.connected, "Connected graph", "macro", "graph", "yes_no",
        "Is this graph a connected graph?",
        directed_wording="Is this graph weakly connected, that is, connected when the directions "
        "of its edges are ignored?",
    ),
    Task(
        truth.has_cycle, "Has a cycle", "macro", "graph", "yes_no",
        "Does this graph contain a cycle?",
        directed_wording="Does this graph contain a directed cycle?", topic="cycle",
    ),
    Task(
        truth.top_degree, "Top degrees", "macro", "graph", "nodes",
        "What are the nodes with the top {k} highest {degree}s in this graph?",
        stem="The {k} nodes with the highest {degree}s are [", topic="degree", default_k=3,
    ),
    Task(
        truth.edge_weight, "Edge weight", "micro", "edge", "number",
        "What is the weight of the edge {between}?",
        stem="The weight of the edge {between} is ", topic="weight", needs_weights=True,
    ),
    Task(
        truth.has_edge, "Direct connection", "micro", "pair", "yes_no",
        "Is there a direct connection {between}?",
    ),
    Task(
        truth.degree, "Degree", "micro", "node", "number",
        "What is the {degree} of node {u}?",
        stem="The {degree} of node {u} is ", topic="degree",
    ),
    Task(
        truth.is_leaf, "Leaf node", "micro", "node", "yes_no",
        "Is node {u} a leaf node?",
        directed_wording="Is node {u} a leaf node, that is, is its out-degree exactly one?",
        topic="degree",
    ),
    Task(
        truth.even_degree, "Even degree", "micro", "node", "yes_no",
        "Does node {u} have an even {degree}?", topic="degree",
    ),
    Task(
        truth.degree_greater, "Greater degree", "micro", "pair", "yes_no",
        "Is the {degree} of node {u} greater than the {degree} of node {v}?", topic="degree",
    ),
    Task(
        truth.neighbors, "Neighbours", "micro", "node", "nodes",
        "Who are the {neighbors} of node {u}?",
        stem="The {neighbors} of node {u} are [", topic="neighbors",
    ),
    Task(
        truth.has_common_neighbor, "Any common neighbour", "micro", "pair", "yes_no",
        "Do nodes {u} and {v} have any common {neighbors}?", topic="neighbors",
    ),
    Task(
        truth.is_complete, "Complete subgraph", "composite", "group", "yes_no",
        "Given the nodes [{nodes}], determine if they form a complete subgraph. "
        "List the answer directly in the format of 'Yes' or 'No'.",
        directed_wording="Given the nodes [{nodes}], determine if they form a complete subgraph, "
        "with an edge in each direction between every two of them. "
        "List the answer directly in the format of 'Yes' or 'No'.",
    ),
    Task(
        truth.top_second_neighbor, "Top neighbour's neighbour", "composite", "node", "node",
        "Given the node {u}, find the {neighbor}'s {neighbor} with the highest {degree}. "
        "List the answer directly as the node id.",
        stem="The {neighbor}'s {neighbor} with the highest {degree} is node ", topic="degree",
    ),
    Task(
        truth.k_order_neighbors, "k-order neighbours", "composite", "node", "nodes",
        f"Given the node {{u}}, find all its {{k}}-order {{neighbors}}. {_NOT_NEARER} {NODE_LIST}",
        stem="The {k}-order {neighbors} of node {u} are [", topic="neighbors", default_k=2,
    ),
    Task(
        truth.common_k_order_neighbors, "Common k-order neighbours", "composite", "pair", "nodes",
        "Given nodes {u} and {v}, find all common {k}-order {neighbors}. "
        f"{_NOT_NEARER} {NODE_LIST}",
        stem="The common {k}-order {neighbors} of node {u} and node {v} are [",
        topic="neighbors", default_k=2,
    ),
    Task(
        truth.neighbors_linked_to, "Neighbours linked to a node", "composite", "pair", "nodes",
        "Given the node {u}, find its neighbors that are directly connected to node {v}. "
        + NODE_LIST,
        directed_wording="Given the node {u}, find its out-neighbors that have an edge to node "
        "{v}. " + NODE_LIST,
        stem="The {neighbors} of node {u} that are directly connected to node {v} are [",
        topic="neighbors",
    ),
    Task(
        truth.edge_common_neighbors, "Common neighbours of an edge", "composite", "edge", "nodes",
        "Given the edge ({u}, {v}), find all common {neighbors} of its two end nodes. " + NODE_LIST,
        stem="The common {neighbors} of node {u} and node {v} are [", topic="neighbors",
    ),
    Task(
        truth.connected_edges, "Edges touching an edge", "composite", "edge", "edges",
        "Given the edge ({u}, {v}), find all edges connected to it. " + EDGE_LIST,
        directed_wording="Given the edge ({u}, {v}), find all edges that enter or leave either of "
        "its nodes, each as (source, target). " + EDGE_LIST,
        stem="The edges connected to the edge ({u}, {v}) are [",
    ),
    Task(
        truth.neighbor_pairs, "Linked pairs of neighbours", "composite", "node", "edges",
        "Given the node {u}, find all connected pairs among its neighbors. " + EDGE_LIST,
        directed_wording="Given the node {u}, find all edges between two of its out-neighbors, "
        "each as (source, target). " + EDGE_LIST,
        stem="The connected pairs among the {neighbors} of node {u} are [", topic="neighbors",
    ),
)

# Not one of the benchmark's tasks: the agent needs it as a step on directed graphs.
IN_NEIGHBORS = Task(
    truth.in_neighbors, "In-neighbours", "micro", "node", "nodes",
    "Which nodes have an edge to node {u}?",
    stem="The nodes with an edge to node {u} are [", topic="neighbors",
)
# Nor these, the steps of reading in pieces. Their wording is what small models got right most.
LARGEST_WEIGHT = Task(
    truth.max_weight, "Largest weight", "macro", "graph", "number",
    "What is the largest weight?", stem="The largest weight is ",
)
NODES_NAMED = Task(
    truth.nodes_named, "Nodes", "macro", "graph", "nodes",
    "Which nodes are mentioned?", stem="The nodes mentioned are [",
)
# fmt: on

TASKS = {task.key: task for task in _TASKS}


def find_task(key: str) -> Task:
    if key not in TASKS:
        raise InputError(f"No task is called {key!r}: {', '.join(TASKS)}.")
    return TASKS[key]
