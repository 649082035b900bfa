"""The sentences that state an answer, and so those that a wrong one may have been read from."""

from collections.abc import Iterable
from typing import Any

from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.tasks.answers import Answer, pair, plain_words
from graphinsight_core.tasks.query import Query


def states(edge: Edge, answer: Answer | None, *, directed: bool) -> bool:
    """Whether an edge's sentence holds this weight, name or relation, or one of these.

    It does not know the question. No sentence states a yes or a no.

    >>> [states(Edge("a", "b", 4), each, directed=False) for each in (4, "b", frozenset("cd"))]
    [True, True, False]
    """
    match answer:
        case None | bool():
            return False
        case frozenset():
            items: frozenset[Any] = answer
            return not items.isdisjoint((*edge[:2], pair(*edge[:2], directed)))
        case str():
            words = (plain_words(each) for each in (*edge[:2], edge.relation) if each)
            return answer in edge[:2] or answer in words
        case _:
            return edge.weight == answer


def could_be_read(query: Query, wrong: Answer | None) -> bool:
    """Whether a sentence could state it. None states a count, or what a list leaves out."""
    if query.task is None or wrong is None:
        return False
    if isinstance(wrong, bool):
        return wrong and query.task.need in ("link", "facts")
    if isinstance(wrong, int | float):
        return query.task.needs_weights if query.is_known_task else "weigh" in query.text.lower()
    return bool(wrong)


def read_instead(
    graph: Graph, query: Query, wrong: Answer | None, evidence: Iterable[int]
) -> tuple[int, ...]:
    """The edges whose sentences state a wrong answer; of a list, `wrong` is what it invented."""
    if wrong is None or not could_be_read(query, wrong):
        return ()
    if isinstance(wrong, bool):  # the two are joined, but the other way or by another relation
        return tuple(sorted({*graph.between(*query.nodes), *graph.between(*query.nodes[::-1])}))
    if isinstance(wrong, int | float):
        return tuple(sorted(set(_stating(graph, range(len(graph.edges)), wrong)) - {*evidence}))
    if isinstance(wrong, str):
        return tuple(_nearest(graph, query, _stating(graph, range(len(graph.edges)), wrong)))
    found: set[int] = set()
    for item in wrong:
        around = graph.incident.get(item if isinstance(item, str) else item[0], ())
        # A sentence that names the asked node does not make it its own neighbour.
        if item not in query.nodes:
            found.update(_nearest(graph, query, _stating(graph, around, frozenset({item}))))
    return tuple(sorted(found))


def _stating(graph: Graph, among: Iterable[int], answer: Any) -> list[int]:
    return [n for n in among if states(graph.edges[n], answer, directed=graph.directed)]


def _nearest(graph: Graph, query: Query, edges: list[int]) -> list[int]:
    """An edge of the asked node, the wrong way round or of another relation, says most."""
    return [n for n in edges if not {*query.nodes}.isdisjoint(graph.edges[n][:2])] or edges
