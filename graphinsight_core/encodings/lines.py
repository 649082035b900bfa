"""Text that knows which edges it states, and the paper's sentences."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphinsight_core.graphs.graph import Edge, Graph, format_number

# What YAML refuses to read, or takes for the end of a line.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")


class Line(NamedTuple):
    text: str
    edges: tuple[int, ...] = ()


# Each edge with its index in the graph, in the order and with the ends that the text should have.
Numbered = Iterable[tuple[int, Edge]]


class Extra(NamedTuple):
    """A node that the edges do not say all about."""

    node: str
    type: str
    description: str
    is_isolated: bool


@dataclass(frozen=True)
class Section:
    """Only the text is kept, since there may be a million lines. `lines` writes them anew."""

    text: str = ""
    lines: Callable[[], Iterable[Line]] = field(default=tuple, compare=False, repr=False)
    between: str = "\n"  # what joins them; nothing in a user's prompt, which has its own breaks

    @classmethod
    def written_by(cls, lines: Callable[[], Iterable[Line]], between: str = "\n") -> "Section":
        return cls(between.join([line.text for line in lines()]), lines, between)

    @classmethod
    def of(cls, *lines: Line) -> "Section":
        return cls.written_by(lambda: lines)

    def __bool__(self) -> bool:
        return bool(self.text)


def quoted(text: str) -> str:
    """A string on one line, which JSON, YAML and Turtle all read alike."""
    plain = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", plain)


def sentence(edge: Edge) -> str:
    """An edge in the format of Appendix H.

    >>> sentence(Edge("0", "1", 4.0))
    'From node 0 to node 1 with weight 4;'
    >>> sentence(Edge("otter", "perch", relation="eats"))
    'From node otter to node perch with relation eats;'
    >>> sentence(Edge("otter", "perch").described("It hunts them at dusk."))
    'From node otter to node perch, described as "It hunts them at dusk.";'
    """
    relation = f" with relation {edge.relation}" if edge.relation else ""
    weight = "" if edge.weight is None else f" with weight {format_number(edge.weight)}"
    about = f", described as {quoted(edge.description)}" if edge.description else ""
    return f"From node {edge.source} to node {edge.target}{relation}{weight}{about};"


def opening(graph: Graph, what: str = "edges") -> str:
    kind = "a directed" if graph.directed else "an undirected"
    return f"This is {kind} graph with the following {what}:"


def extras_of(graph: Graph, edges: Iterable[int], isolated: Sequence[str]) -> list[Extra]:
    """For a text of these edges and these isolated nodes."""
    has_extras = graph.types or graph.descriptions
    linked = {end for edge in edges for end in graph.edges[edge][:2]} if has_extras else set()

    def extra(node: str) -> Extra:
        return Extra(node, graph.type_of(node), graph.description_of(node), node not in linked)

    found = [extra(node) for node in sorted(linked, key=graph.index.__getitem__)] if linked else []
    return [each for each in found if each.type or each.description] + [*map(extra, isolated)]


def extra_lines(extras: Sequence[Extra]) -> list[Line]:
    groups: dict[str, list[str]] = {}
    for node in (each.node for each in extras if each.is_isolated):
        groups.setdefault("have no edges", []).append(node)
    for each in extras:
        if each.type:
            groups.setdefault(f"are of type {each.type}", []).append(each.node)
    lines = [
        Line(f"These nodes {what}: {', '.join(f'node {node}' for node in nodes)}.")
        for what, nodes in groups.items()
    ]
    return lines + [
        Line(f"Node {each.node} is described as {quoted(each.description)}.")
        for each in extras
        if each.description
    ]
