"""The sentences that state an answer, and so those that a wrong one may have been read from."""

from collections.abc import Iterable, Iterator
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
    """Whether a sentence could state it. None states a count, a rank, or what a list leaves out."""
    if (task := query.task) is None or wrong is None:
        return False
    if isinstance(wrong, bool):  # with no direction, a sentence about the two would make it true
        is_one_way = task.need == "link" and query.vocabulary.directed
        return wrong and (is_one_way or task.need == "facts")
    if isinstance(wrong, int | float):
        return task.needs_weights if query.is_known_task else "weigh" in query.text.lower()
    is_rank = query.is_known_task and (task.level == "macro" or task.kind == "node")
    return bool(wrong) and not is_rank


def read_instead(
    graph: Graph, query: Query, wrong: Answer | None, evidence: Iterable[int]
) -> tuple[int, ...]:
    """The edges whose sentences state a wrong answer; of a list, `wrong` is what it invented.

    For a name, an edge of the asked node says most: the wrong way round, or of another relation.
    """
    if wrong is None or not could_be_read(query, wrong):
        return ()
    if isinstance(wrong, bool):  # the two are joined, but the other way or by another relation
        return tuple(sorted({*graph.between(*query.nodes), *graph.between(*query.nodes[::-1])}))
    if isinstance(wrong, int | float):
        return tuple(sorted(stating_anywhere(graph, query, wrong) - {*evidence}))
    found: set[int] = set()
    for edges in _by_item(graph, query, wrong):
        found.update([n for n in edges if {*query.nodes} & {*graph.edges[n][:2]}] or edges)
    return tuple(sorted(found))


def stating_anywhere(graph: Graph, query: Query, wrong: Answer) -> set[int]:
    """Every edge that states a wrong answer, near the question's nodes or not."""
    return {edge for edges in _by_item(graph, query, wrong) for edge in edges}


def _by_item(graph: Graph, query: Query, wrong: Any) -> Iterator[list[int]]:
    def stating(among: Iterable[int], answer: Answer) -> list[int]:
        return [n for n in among if states(graph.edges[n], answer, directed=graph.directed)]

    if not isinstance(wrong, frozenset):
        yield stating(range(len(graph.edges)), wrong)
        return
    # A sentence that names the asked node does not make it its own neighbour.
    for item in wrong.difference(query.nodes):
        around = graph.incident.get(item if isinstance(item, str) else item[0], ())
        yield stating(around, frozenset({item}))
