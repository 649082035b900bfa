"""The ways to write a graph down. Each one in ENCODINGS is also offered as a method."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from graphinsight_core.encodings.lines import Line, isolated_lines, opening, sentence
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph, format_number

# Each edge with its index in the graph, in the order and with the ends that the text should have.
Numbered = Iterable[tuple[int, Edge]]

MAX_MATRIX_NODES = 2000  # four million cells, far past any model's context


@dataclass(frozen=True)
class Encoding:
    key: str
    label: str
    about: str
    write: Callable[[Graph, Numbered, Sequence[str]], Iterable[Line]]  # last, the isolated nodes
    unit: str = "sentence"  # what the statement of one edge is called
    fixed_places: bool = False  # its edges stand by row and column, whatever their order


def _sentences(graph: Graph, edges: Numbered, isolated: Sequence[str]) -> Iterator[Line]:
    yield Line(opening(graph))
    for number, edge in edges:
        yield Line(sentence(edge), (number,))
    yield from isolated_lines(isolated)


def _by_source(edges: Numbered) -> dict[str, dict[int, Edge]]:
    rows: dict[str, dict[int, Edge]] = defaultdict(dict)
    for number, edge in edges:
        rows[edge.source][number] = edge
    return rows


def _adjacency_list(graph: Graph, edges: Numbered, isolated: Sequence[str]) -> Iterator[Line]:
    once = "" if graph.directed else ", which gives each edge under one of its two nodes"
    yield Line(opening(graph, f"adjacency list{once}"))
    for node, row in _by_source(edges).items():
        entries = (
            target if weight is None else f"{target} (weight {format_number(weight)})"
            for _, target, weight in row.values()
        )
        yield Line(f"Node {node}: {', '.join(entries)};", tuple(row))
    yield from isolated_lines(isolated)


def _adjacency_matrix(graph: Graph, edges: Numbered, isolated: Sequence[str]) -> Iterator[Line]:
    if len(graph.nodes) > MAX_MATRIX_NODES:
        raise InputError(
            f"An adjacency matrix is written for up to {MAX_MATRIX_NODES:,} nodes, "
            f"and this graph has {len(graph.nodes):,}."
        )
    rows = _by_source(edges)
    blank = "-" if any(edge.weight == 0 for row in rows.values() for edge in row.values()) else "0"
    key = [f"{blank} is no edge"]
    if graph.weighted:
        key.append("other entries are weights")
    if graph.parallel_edges:
        key.append("| separates parallel edges")
    key.append("edges go from row to column" if graph.directed else "only the upper half is filled")
    yield Line(opening(graph, f"adjacency matrix ({'; '.join(key)})"))
    yield Line(f"Columns: {', '.join(graph.nodes)}")
    for node in graph.nodes:
        cells = defaultdict(list)
        for _, target, weight in rows[node].values():
            cells[target].append("1" if weight is None else format_number(weight))
        entries = ("|".join(cells[to]) if to in cells else blank for to in graph.nodes)
        yield Line(f"Node {node}: {' '.join(entries)}", tuple(rows[node]))
    yield from isolated_lines(isolated)


SENTENCES = Encoding("sentences", "Sentences", "A sentence an edge.", _sentences)
# fmt: off
_ENCODINGS = (
    SENTENCES,
    Encoding(
        "al", "Adjacency list", "A line a node, with its edges.", _adjacency_list,
        unit="entry", fixed_places=True,
    ),
    Encoding(
        "am", "Adjacency matrix", "A row and a column a node.", _adjacency_matrix,
        unit="entry", fixed_places=True,
    ),
)
# fmt: on
ENCODINGS = {encoding.key: encoding for encoding in _ENCODINGS}


def find_encoding(key: str) -> Encoding:
    if key not in ENCODINGS:
        raise InputError(f"No encoding is called {key!r}: {', '.join(ENCODINGS)}.")
    return ENCODINGS[key]
