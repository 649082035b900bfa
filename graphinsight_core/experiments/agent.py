"""The agent: a composite question as a short plan of micro questions (section 4.3).

A plan routes and combines the model's answers. It has no graph to look at, so a wrong step makes
a wrong answer.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Any

from graphinsight_core.graphs.graph import name_order
from graphinsight_core.tasks.answers import Answer, pair
from graphinsight_core.tasks.query import Query, Vocabulary, word
from graphinsight_core.tasks.table import IN_NEIGHBORS, TASKS, Task

MAX_STEPS = 64

# Puts a round of queries to the model, and gives the answer read from each reply.
AskModel = Callable[[Sequence[Query]], Sequence[Any]]


@dataclass(frozen=True)
class Steps:
    vocabulary: Vocabulary
    ask_model: AskModel
    pieces: int  # how many the description has

    def ask(self, task: Task, subjects: Iterable[Sequence[str]]) -> Sequence[Any]:
        return self.ask_model([word(self.vocabulary, task, nodes) for nodes in subjects])

    def of_each(self, task: Task, nodes: Iterable[str]) -> dict[str, Any]:
        ordered = sorted(set(nodes), key=name_order)
        return dict(zip(ordered, self.ask(task, ([node] for node in ordered)), strict=True))

    def of_pieces(self, task: Task) -> Sequence[Any]:
        query = word(self.vocabulary, task, ())
        return self.ask_model([replace(query, piece=piece) for piece in range(self.pieces)])

    def neighbors(self, nodes: Iterable[str]) -> dict[str, frozenset[str]]:
        found = self.of_each(TASKS["neighbors"], nodes)
        return {node: others - {node} for node, others in found.items()}

    def in_neighbors(self, nodes: Iterable[str]) -> dict[str, frozenset[str]]:
        if not self.vocabulary.directed:
            return self.neighbors(nodes)
        return {node: others - {node} for node, others in self.of_each(IN_NEIGHBORS, nodes).items()}

    def beyond(self, nodes: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*self.neighbors(nodes).values())


def _is_complete(steps: Steps, *nodes: str) -> Answer:
    pairs = permutations(nodes, 2) if steps.vocabulary.directed else combinations(nodes, 2)
    return all(steps.ask(TASKS["has_edge"], pairs))


def _top_second_neighbor(steps: Steps, u: str) -> Answer | None:
    degrees = steps.of_each(TASKS["degree"], steps.beyond(steps.beyond([u])) - {u})
    return max(degrees, key=lambda node: degrees[node], default=None)


def _k_order_neighbors(steps: Steps, u: str, k: int) -> frozenset[str]:
    ring, nearer = frozenset({u}), frozenset[str]()
    for _ in range(min(k, MAX_STEPS + 1)):
        nearer |= ring
        ring = steps.beyond(ring) - nearer
    return ring


def _common_k_order_neighbors(steps: Steps, u: str, v: str, k: int) -> Answer:
    return _k_order_neighbors(steps, u, k) & _k_order_neighbors(steps, v, k)


def _neighbors_linked_to(steps: Steps, u: str, v: str) -> Answer:
    return steps.neighbors([u])[u] & steps.in_neighbors([v])[v]


def _edge_common_neighbors(steps: Steps, u: str, v: str) -> Answer:
    found = steps.neighbors([u, v])
    return found[u] & found[v]


def _connected_edges(steps: Steps, u: str, v: str) -> Answer:
    edges = [(u, v)]
    edges += [(end, node) for end, out in steps.neighbors([u, v]).items() for node in out]
    edges += [(node, end) for end, into in steps.in_neighbors([u, v]).items() for node in into]
    if steps.vocabulary.self_loops:
        loops = [(u, u), (v, v)]
        answers = steps.ask(TASKS["has_edge"], loops)
        edges += [loop for loop, is_there in zip(loops, answers, strict=True) if is_there]
    return frozenset(pair(*edge, steps.vocabulary.directed) for edge in edges)


def _neighbor_pairs(steps: Steps, u: str) -> Answer:
    around = steps.beyond([u])
    return frozenset(
        pair(node, other, steps.vocabulary.directed)
        for node, others in steps.neighbors(around).items()
        for other in others & around
    )


@dataclass(frozen=True)
class Plan:
    follow: Callable[..., Answer | None]
    about: str
    most_steps: int = MAX_STEPS


PLANS = {
    "is_complete": Plan(_is_complete, "Ask about each pair; yes if every pair is an edge."),
    "top_second_neighbor": Plan(
        _top_second_neighbor, "Ask for neighbours, then theirs, then degrees; take the highest."
    ),
    "k_order_neighbors": Plan(
        _k_order_neighbors, "Ask for neighbours ring by ring; drop the nodes already reached."
    ),
    "common_k_order_neighbors": Plan(
        _common_k_order_neighbors, "Ask ring by ring around each node; keep what both rings hold."
    ),
    "neighbors_linked_to": Plan(
        _neighbors_linked_to, "Ask for each node's neighbours; keep those in both lists."
    ),
    "edge_common_neighbors": Plan(
        _edge_common_neighbors, "Ask for each end's neighbours; keep those in both lists."
    ),
    "connected_edges": Plan(
        _connected_edges, "Ask for each end's neighbours; join each to that end."
    ),
    "neighbor_pairs": Plan(
        _neighbor_pairs, "Ask for the neighbours, then theirs; keep the links that stay inside."
    ),
}


def plan_for(query: Query) -> Plan | None:
    return PLANS.get(query.task.key) if query.task else None


def follow_plan(plan: Plan, query: Query, ask_model: AskModel, pieces: int = 0) -> Answer | None:
    return plan.follow(Steps(query.vocabulary, ask_model, pieces), *query.arguments)
