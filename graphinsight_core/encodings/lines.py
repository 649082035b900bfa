"""Text that knows which edges it states, and the paper's sentences."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphinsight_core.graphs.graph import Edge, Graph, format_number


class Line(NamedTuple):
    text: str
    edges: tuple[int, ...] = ()


@dataclass(frozen=True)
class Section:
    """Only the text is kept, since there may be a million lines. `lines` writes them anew."""

    text: str = ""
    lines: Callable[[], Iterable[Line]] = field(default=tuple, compare=False, repr=False)

    @classmethod
    def written_by(cls, lines: Callable[[], Iterable[Line]]) -> "Section":
        return cls("\n".join([line.text for line in lines()]), lines)

    @classmethod
    def of(cls, *lines: Line) -> "Section":
        return cls.written_by(lambda: lines)

    def __bool__(self) -> bool:
        return bool(self.text)


def sentence(edge: Edge) -> str:
    """An edge in the format of Appendix H.

    >>> sentence(Edge("0", "1", 4.0))
    'From node 0 to node 1 with weight 4;'
    """
    weight = "" if edge.weight is None else f" with weight {format_number(edge.weight)}"
    return f"From node {edge.source} to node {edge.target}{weight};"


def opening(graph: Graph, what: str = "edges") -> str:
    kind = "a directed" if graph.directed else "an undirected"
    return f"This is {kind} graph with the following {what}:"


def isolated_lines(nodes: Sequence[str]) -> list[Line]:
    """Names the nodes that no sentence would."""
    names = ", ".join(f"node {node}" for node in nodes)
    return [Line(f"These nodes have no edges: {names}.")] if nodes else []
