"""Tasks about a node or two. A plan here asks an easier question than the task's own."""

from collections.abc import Iterable

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.query import Steps
from graphinsight_core.tasks.task import Plan, Solution, task

_ENDS = r"((between|joining|connecting) @ and|from @ to) @"


def edges_named(graph: Graph, u: str, v: str) -> list[int]:
    if not (joining := graph.between(u, v)):
        link = f"from {u!r} to {v!r}" if graph.directed else f"between {u!r} and {v!r}"
        raise InputError(f"This task is about an edge, and there is none {link}.")
    return joining


# fmt: off
@task(
    "Edge weight", "micro", "edge", "number",
    "What is the weight of the edge {between}?",
    prefill="The weight of the edge {between} is ",
    paraphrases=rf"(edge )?weight (of )?((edge|link) )?({_ENDS}|@ (- )?@)"
    rf"|how much does edge {_ENDS} weigh",
    topic="weight", need="weight", needs_weights=True,
)
def edge_weight(graph: Graph, u: str, v: str) -> Solution:
    joining = edges_named(graph, u, v)
    weights = [graph.edges[number].weight or 0 for number in joining]
    return Solution(weights[0], joining, frozenset(weights))


@task(
    "Direct connection", "micro", "pair", "yes_no",
    "Is there a direct connection {between}?",
    paraphrases=rf"is (edge|link|direct connection) {_ENDS}"
    r"|are @ and @ (directly connected|neighbors)|is @ directly connected to @",
    need="link",
)
def has_edge(graph: Graph, u: str, v: str) -> Solution:
    joining = graph.between(u, v)
    return Solution(bool(joining), joining or [*graph.incident[u], *graph.incident[v]])


@task(
    "Degree", "micro", "node", "number",
    "What is the {degree} of node {u}?",
    prefill="The {degree} of node {u} is ",
    paraphrases=r"degree of @|@ degree|how many edges does @ have",
    synonyms="edges", topic="degree", need="degrees",
)
def degree(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u], graph.leaving(u))


@task(
    "Leaf node", "micro", "node", "yes_no",
    "Is node {u} a leaf node?",
    directed_wording="Is node {u} a leaf node, that is, is its out-degree exactly one?",
    paraphrases=r"is @ leaf",
    topic="degree", need="degrees",
    plan=Plan(
        lambda steps, u: steps.of_each(degree, [u])[u] == 1,
        "Ask for the degree; yes if it is 1.",
    ),
)
def is_leaf(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u] == 1, graph.leaving(u))


@task(
    "Even degree", "micro", "node", "yes_no",
    "Does node {u} have an even {degree}?",
    paraphrases=r"is (degree of @|@ degree) even",
    topic="degree", need="degrees",
    plan=Plan(
        lambda steps, u: steps.of_each(degree, [u])[u] % 2 == 0,
        "Ask for the degree; yes if it is even.",
    ),
)
def even_degree(graph: Graph, u: str) -> Solution:
    return Solution(graph.degrees[u] % 2 == 0, graph.leaving(u))


def _compare_degrees(steps: Steps, u: str, v: str) -> Answer:
    degrees = steps.of_each(degree, [u, v])
    return bool(degrees[u] > degrees[v])


@task(
    "Greater degree", "micro", "pair", "yes_no",
    "Is the {degree} of node {u} greater than the {degree} of node {v}?",
    paraphrases=r"does @ have (higher|greater|larger) degree than @"
    r"|is degree of @ (higher|greater|larger) than (that of |degree of )?@",
    topic="degree", need="degrees",
    plan=Plan(_compare_degrees, "Ask for both degrees, and compare them."),
)
def degree_greater(graph: Graph, u: str, v: str) -> Solution:
    return Solution(graph.degrees[u] > graph.degrees[v], graph.leaving_any((u, v)))


@task(
    "Neighbours", "micro", "node", "nodes",
    "Who are the {neighbors} of node {u}?",
    prefill="The {neighbors} of node {u} are [",
    paraphrases=r"neighbors of @|@ neighbors|(which|what) nodes are directly connected to @",
    synonyms="directly connected adjacent", topic="neighbors", need="neighbors",
)
def neighbors(graph: Graph, u: str) -> Solution:
    links = [n for n in graph.leaving(u) if graph.edges[n].other_end(u) != u]
    return Solution(graph.neighbors(u), links)


@task(
    "In-neighbours", "micro", "node", "nodes",
    "Which nodes have an edge to node {u}?",
    prefill="The nodes with an edge to node {u} are [",
    topic="neighbors", need="in_neighbors",
)
def in_neighbors(graph: Graph, u: str) -> Solution:
    links = [n for n in graph.incident[u] if graph.edges[n].source != u]
    return Solution(frozenset(graph.edges[n].source for n in links), links)


def ask_neighbors(
    steps: Steps, nodes: Iterable[str], *, inward: bool = False
) -> dict[str, frozenset[str]]:
    asked = in_neighbors if inward and steps.vocabulary.directed else neighbors
    return {node: others - {node} for node, others in steps.of_each(asked, nodes).items()}


def ask_common_neighbors(steps: Steps, u: str, v: str) -> frozenset[str]:
    found = ask_neighbors(steps, [u, v])
    return found[u] & found[v]


@task(
    "Any common neighbour", "micro", "pair", "yes_no",
    "Do nodes {u} and {v} have any common {neighbors}?",
    paraphrases=r"do @ and @ (share|have common|share common) neighbors?"
    r"|do @ and @ have neighbors? in common",
    topic="neighbors", need="neighbors",
    plan=Plan(
        lambda steps, u, v: bool(ask_common_neighbors(steps, u, v)),
        "Ask for each node's neighbours; yes if the lists share one.",
    ),
)
def has_common_neighbor(graph: Graph, u: str, v: str) -> Solution:
    shared = graph.neighbors(u) & graph.neighbors(v)
    links = [n for end in (u, v) for node in shared for n in graph.between(end, node)]
    return Solution(bool(shared), links or graph.leaving_any((u, v)))
