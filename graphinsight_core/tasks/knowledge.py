"""Tasks for knowledge graphs, after KG-LLM-Bench. They are no part of GraphSQA.

An edge with a relation is a fact about its source. In an undirected graph it holds both ways.
"""

from collections.abc import Iterable

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Graph, name_order
from graphinsight_core.tasks.answers import Answer
from graphinsight_core.tasks.micro import ask_neighbors
from graphinsight_core.tasks.query import Steps
from graphinsight_core.tasks.task import MAX_STEPS, Plan, Solution, task


def facts_of(graph: Graph, node: str, relation: str) -> list[int]:
    return [n for n in graph.leaving(node) if graph.edges[n].relation == relation]


def _objects(graph: Graph, nodes: Iterable[str], relation: str) -> frozenset[str]:
    return frozenset(
        graph.edges[n].other_end(node) for node in nodes for n in facts_of(graph, node, relation)
    )


# fmt: off
@task(
    "Fact holds", "micro", "pair", "yes_no",
    "Is there an edge {between} with relation {r}?",
    need="facts", relations=1,
)
def has_fact(graph: Graph, u: str, v: str, r: str) -> Solution:
    stating = [n for n in graph.between(u, v) if graph.edges[n].relation == r]
    return Solution(bool(stating), stating or graph.leaving(u))


@task(
    "Objects of a relation", "micro", "node", "nodes",
    "To which nodes does node {u} have an edge with relation {r}?",
    prefill="The nodes to which node {u} has an edge with relation {r} are [",
    need="facts", relations=1,
)
def objects(graph: Graph, u: str, r: str) -> Solution:
    return Solution(_objects(graph, [u], r), facts_of(graph, u, r) or graph.leaving(u))


@task(
    "Count by relation", "micro", "node", "number",
    "To how many nodes does node {u} have an edge with relation {r}?",
    prefill="The number of nodes to which node {u} has an edge with relation {r} is ",
    need="facts", relations=1,
    plan=Plan(
        lambda steps, u, r: len(steps.of_each(objects, [u], r)[u]),
        "Ask for the nodes; count them.",
    ),
)
def relation_count(graph: Graph, u: str, r: str) -> Solution:
    return Solution(len(_objects(graph, [u], r)), facts_of(graph, u, r) or graph.leaving(u))


def _ask_two_hops(steps: Steps, u: str, r: str, r2: str) -> Answer:
    between = steps.of_each(objects, [u], r)[u]
    return frozenset[str]().union(*steps.of_each(objects, between, r2).values())


@task(
    "Two hops", "composite", "node", "nodes",
    "From node {u}, follow an edge with relation {r}, and then an edge with relation {r2}. "
    "Which nodes can be reached in this way?",
    prefill="The nodes that can be reached in this way are [",
    relations=2,
    plan=Plan(_ask_two_hops, "Ask for the first hop's nodes, then for the second hop from each."),
)
def two_hops(graph: Graph, u: str, r: str, r2: str) -> Solution:
    between = _objects(graph, [u], r)
    second = [n for node in between for n in facts_of(graph, node, r2)]
    return Solution(_objects(graph, between, r2), [*facts_of(graph, u, r), *second])


@task(
    "Most connected node", "macro", "graph", "node",
    "Which node is at an end of the most edges?",
    directed_wording="Which node is at an end of the most edges, counting those that enter it "
    "and those that leave it?",
    prefill="The node at an end of the most edges is node ",
)
def most_connected(graph: Graph) -> Solution:
    most = max(map(len, graph.incident.values()))
    tied = frozenset(node for node, edges in graph.incident.items() if len(edges) == most)
    best = min(tied, key=name_order)
    return Solution(best, [n for node in tied for n in graph.incident[node]], tied)


def _ask_distance(steps: Steps, u: str, v: str) -> Answer | None:
    ring, reached = frozenset({u}), frozenset({u})
    for distance in range(1, MAX_STEPS + 1):
        ring = frozenset[str]().union(*ask_neighbors(steps, ring).values()) - reached
        if v in ring or not ring:
            return distance if ring else None
        reached |= ring
    return None


@task(
    "Shortest path", "composite", "pair", "number",
    "How many edges are on the path with the fewest edges {between}?",
    prefill="The number of edges on that path is ",
    plan=Plan(_ask_distance, "Ask for neighbours, then theirs; count the steps to the other node."),
)
def shortest_path(graph: Graph, u: str, v: str) -> Solution:
    came_by: dict[str, int | None] = {u: None}
    for node in (waiting := [u]):
        for number in graph.leaving(node) if v not in came_by else ():
            if (other := graph.edges[number].other_end(node)) not in came_by:
                came_by[other] = number
                waiting.append(other)
    if v not in came_by:
        raise InputError(f"No path leads from {u!r} to {v!r}.")
    path = []
    while (last := came_by[v]) is not None:
        path.append(last)
        v = graph.edges[last].other_end(v)
    return Solution(len(path), path)
