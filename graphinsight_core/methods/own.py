"""A user's own order, encoding and measure, as data, so that a run needs none of their code."""

import inspect
import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real

from graphinsight_core.encodings.lines import sentence
from graphinsight_core.encodings.table import OWN_ENCODING, Encoding, find_encoding, line_by_line
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph
from graphinsight_core.methods.layout import WITH, Method, Order, method_name
from graphinsight_core.methods.orders import turned
from graphinsight_core.methods.settings import MethodSettings
from graphinsight_core.methods.table import is_built_in, with_encoding
from graphinsight_core.tasks.query import Query

# The edge at each position, as its index n in the graph; or as ~n if its ends are swapped.
OwnOrder = tuple[int, ...]
OrderFunction = Callable[..., Iterable[Edge]]  # of the graph, and perhaps of the question

_NAME = re.compile(r"\w([\w .,()+-]{0,58}[\w)])?")


def check_own_name(name: str) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise InputError(
            "A method's name is 1 to 60 letters, digits, spaces and _ . , ( ) + -, "
            f"not {name!r:.70}."
        )


def check_free_name(name: str) -> None:
    check_own_name(name)
    if name == "constant" or is_built_in(name):
        raise InputError(f"The name {name!r} is kept for a built-in method. Choose another.")


class AskedQuestion(str):
    """What an order is given: the question's text with the nodes that it names, and no truth."""

    nodes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return str(self)


def sees_question(order: OrderFunction) -> bool:
    """Whether the function cannot be called with the graph alone."""
    try:
        inspect.signature(order).bind(None)
    except TypeError:
        return True
    except ValueError:  # some built-in functions have no signature
        pass
    return False


def _arguments(name: str, order: OrderFunction, graph: Graph, query: Query | None) -> list[object]:
    if not sees_question(order):
        return [graph]
    if query is None:
        raise InputError(f"The order of {name!r} needs a question: use it in make_prompt or run.")
    question = AskedQuestion(query.text)
    question.nodes = query.nodes
    return [graph, question]


def own_order(
    name: str, order: OrderFunction, graph: Graph, query: Query | None = None
) -> OwnOrder:
    """Raises InputError unless the function gives each edge once. An undirected one may be turned.

    >>> path = Graph.from_edges([Edge("a", "b"), Edge("b", "c")])
    >>> own_order("mine", lambda graph: [("c", "b"), ("a", "b")], path)
    (-2, 0)
    """

    def fault(verb: str, edge: object) -> InputError:
        return InputError(
            f"The order of {name!r} {verb} the edge {edge!r:.200}, in {graph.name!r}."
        )

    unused: dict[Edge, deque[int]] = {}
    for number, edge in enumerate(graph.edges):
        unused.setdefault(Edge(*edge), deque()).append(number)
    if not isinstance(given := order(*_arguments(name, order, graph, query)), Iterable):
        raise InputError(f"The order of {name!r} should return edges, not {given!r:.40}.")
    numbers = []
    for item in given:
        try:
            edge = Edge(*item)
            swapped = edge if graph.directed else Edge(edge.target, edge.source, edge.weight)
            as_is, reverse = unused.get(Edge(*edge)), unused.get(Edge(*swapped))
        except TypeError:
            raise fault("invents", item) from None
        relation = getattr(item, "relation", edge.relation)
        if (found := _take(graph, as_is, relation)) is not None:
            numbers.append(found)
        elif (found := _take(graph, reverse, relation)) is not None:
            numbers.append(~found)
        else:
            raise fault("invents" if as_is is None and reverse is None else "repeats", tuple(edge))
    if dropped := [edge for edge, left in unused.items() if left]:
        raise fault("drops", tuple(dropped[0]))
    return tuple(numbers)


def _take(graph: Graph, left: deque[int] | None, relation: str | None) -> int | None:
    """A plain tuple has no relation, and so stands for an edge with any."""
    found = next((n for n in left or () if relation in (None, graph.edges[n].relation)), None)
    if left and found is not None:
        left.remove(found)
    return found


def own_method(key: str, order: OwnOrder | None = None) -> Method:
    """A user's method, for the one graph that `order` is of; with none, in source order."""

    def arrange(graph: Graph, _: MethodSettings) -> Sequence[int]:
        return range(len(graph.edges)) if order is None else [max(n, ~n) for n in order]

    def orient(graph: Graph, _: MethodSettings) -> list[Edge]:
        swapped = {~number for number in order or () if number < 0}
        return turned(graph, (number in swapped for number in range(len(graph.edges))))

    name, _, encoding = key.partition(WITH)
    about = "The edges stand in the order that your own Python function gave."
    method = Method(name, method_name(name), about, Order(arrange, (), orient))
    return with_encoding(method, find_encoding(encoding)) if encoding else method


def _both_ways(graph: Graph) -> list[Edge]:
    """The graph's edges, and then, if it is undirected, each with its ends swapped."""
    return [*graph.edges, *([] if graph.directed else turned(graph, [True] * len(graph.edges)))]


def own_lines(write: Callable[[Edge], str], graph: Graph) -> tuple[str, ...]:
    lines = tuple(map(write, _both_ways(graph)))
    if not all(isinstance(line, str) for line in lines):
        raise InputError("An encoding is a function from one edge to its line of text.")
    return lines


def own_encoding(lines: Sequence[str], graph: Graph) -> Encoding:
    """The encoding that uses a graph's `own_lines`. An edited edge gets the usual sentence."""
    line_of = dict(zip(_both_ways(graph), lines, strict=False))
    label = find_encoding(OWN_ENCODING).label
    return line_by_line(OWN_ENCODING, label, lambda edge: line_of.get(edge) or sentence(edge))


def with_importance(measure: Callable[[Graph], Mapping[str, float]], graph: Graph) -> Graph:
    scores = measure(graph)
    if not hasattr(scores, "get"):
        raise InputError("A measure is a function from a graph to a dict of each node's score.")
    for node in graph.nodes:
        if not (isinstance(score := scores.get(node), Real) and 0 <= float(score) < math.inf):
            raise InputError(
                f"The measure gives node {node!r} {score!r}, and no score of 0 or more."
            )
    return replace(graph, importance=tuple(float(scores[node]) for node in graph.nodes))
