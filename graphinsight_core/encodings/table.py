"""The ways to write a graph down."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from graphinsight_core.encodings.lines import (
    Extra,
    Line,
    Numbered,
    extra_lines,
    opening,
    quoted,
    sentence,
)
from graphinsight_core.encodings.patterns import Pattern
from graphinsight_core.encodings.standard import write_json, write_turtle, write_yaml
from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import Edge, Graph, format_number

_NEEDS_QUOTES = re.compile(r'[,()"\n]|^\s|\s$')
MAX_MATRIX_NODES = 2000  # four million cells, far past any model's context


@dataclass(frozen=True)
class Encoding:
    key: str
    label: str
    about: str
    write: Callable[[Graph, Numbered, Sequence[Extra]], Iterable[Line]]
    unit: str = "sentence"  # what the statement of one edge is called
    fixed_places: bool = False  # its edges stand by row and column, whatever their order
    groups: bool = False  # a node's edges stand together, where the order has the first of them


def _sentences(
    graph: Graph, edges: Numbered, extras: Sequence[Extra], line: Callable[[Edge], str] = sentence
) -> Iterator[Line]:
    yield Line(opening(graph))
    for number, edge in edges:
        yield Line(line(edge), (number,))
    yield from extra_lines(extras)


def _by_source(edges: Numbered) -> dict[str, dict[int, Edge]]:
    rows: dict[str, dict[int, Edge]] = defaultdict(dict)
    for number, edge in edges:
        rows[edge.source][number] = edge
    return rows


def _entry(node: str, edge: Edge) -> str:
    weight = None if edge.weight is None else format_number(edge.weight)
    said = [f"{k} {v}" for k, v in (("relation", edge.relation), ("weight", weight)) if v]
    if edge.description:
        said.append(f"described as {quoted(edge.description)}")
    return f"{node} ({', '.join(said)})" if said else node


def _incident(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    """An undirected edge is told at both its ends, so that each line is all about its node."""
    numbered = list(edges)
    sources = {edge.source for _, edge in numbered}
    rows: dict[str, dict[int, Edge]] = {}
    for _, edge in numbered:
        rows.setdefault(edge.source, {})
        if not (graph.directed or edge.target in sources):
            rows.setdefault(edge.target, {})
    for number, edge in numbered:
        for end in edge[: 1 if graph.directed else 2]:
            rows[str(end)][number] = edge
    verb = "has edges to" if graph.directed else "is connected to"
    yield Line(opening(graph, "connections"))
    for node, row in rows.items():
        entries = ", ".join(_entry(edge.other_end(node), edge) for edge in row.values())
        yield Line(f"Node {node} {verb} {entries};", tuple(row))
    yield from extra_lines(extras)


def _triples(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    def triple(*parts: str) -> str:
        return f"({', '.join(quoted(p) if _NEEDS_QUOTES.search(p) else p for p in parts)})"

    weight = ", weight" if graph.weighted else ""
    yield Line(opening(graph, f"edges, each as (node, relation, node{weight})"))
    for number, edge in edges:
        more = [] if edge.weight is None else [format_number(edge.weight)]
        text = triple(edge.source, edge.relation or "linked_to", edge.target, *more)
        about = f", described as {quoted(edge.description)}" if edge.description else ""
        yield Line(text + about, (number,))
    yield from extra_lines(extras)


def _adjacency_list(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    once = "" if graph.directed else ", which gives each edge under one of its two nodes"
    yield Line(opening(graph, f"adjacency list{once}"))
    for node, row in _by_source(edges).items():
        entries = (_entry(edge.target, edge) for edge in row.values())
        yield Line(f"Node {node}: {', '.join(entries)};", tuple(row))
    yield from extra_lines(extras)


def _adjacency_matrix(graph: Graph, edges: Numbered, extras: Sequence[Extra]) -> Iterator[Line]:
    if len(graph.nodes) > MAX_MATRIX_NODES:
        raise InputError(
            f"An adjacency matrix is written for up to {MAX_MATRIX_NODES:,} nodes, "
            f"and this graph has {len(graph.nodes):,}."
        )
    rows = _by_source(edges)
    blank = "-" if any(edge.weight == 0 for row in rows.values() for edge in row.values()) else "0"
    key = [f"{blank} is no edge"]
    if graph.relations:
        key.append(
            f"other entries are relations{', each with its weight' if graph.weighted else ''}"
        )
    elif graph.weighted:
        key.append("other entries are weights")
    if graph.parallel_edges:
        key.append("| separates parallel edges")
    key.append("edges go from row to column" if graph.directed else "only the upper half is filled")
    yield Line(opening(graph, f"adjacency matrix ({'; '.join(key)})"))
    yield Line(f"Columns: {', '.join(graph.nodes)}")
    for node in graph.nodes:
        cells = defaultdict(list)
        for edge in rows[node].values():
            weight = "" if edge.weight is None else format_number(edge.weight)
            cells[edge.target].append(":".join(filter(None, [edge.relation, weight])) or "1")
        entries = ("|".join(cells[to]) if to in cells else blank for to in graph.nodes)
        yield Line(f"Node {node}: {' '.join(entries)}", tuple(rows[node]))
    # A cell has no room for a description.
    described = (edge for row in rows.values() for edge in row.values() if edge.description)
    yield from (Line(sentence(edge)) for edge in described)
    yield from extra_lines(extras)


SENTENCES = Encoding("sentences", "Sentences", "Each edge is one sentence.", _sentences)
# fmt: off
_ENCODINGS = (
    SENTENCES,
    Encoding(
        "incident", "One line per node", "Each node has a line with all its neighbours.", _incident,
        unit="entry", groups=True,
    ),
    Encoding("triples", "Triples", "Each edge is (node, relation, node).", _triples, unit="triple"),
    Encoding("json", "JSON", "Each edge is one JSON object.", write_json, unit="item"),
    Encoding("yaml", "YAML", "Each edge is one item of a YAML list.", write_yaml, unit="item"),
    Encoding(
        "turtle", "Turtle", "Each edge is an RDF triple, grouped by its first node.", write_turtle,
        unit="triple", groups=True,
    ),
    Encoding(
        "al", "Adjacency list", "Each node has a line that lists its edges.", _adjacency_list,
        unit="entry", fixed_places=True,
    ),
    Encoding(
        "am", "Adjacency matrix", "Each node has a row and a column of a table.", _adjacency_matrix,
        unit="entry", fixed_places=True,
    ),
)
# fmt: on
ENCODINGS = {encoding.key: encoding for encoding in _ENCODINGS}
FREE_ENCODINGS = tuple(key for key in ENCODINGS if not ENCODINGS[key].fixed_places)  # of any order


OWN_ENCODING = "own"


def line_by_line(key: str, label: str, line: Callable[[Edge], str]) -> Encoding:
    """An encoding that is as `sentences`, but for the words of each edge's line."""
    write = partial(_sentences, line=line)
    return Encoding(key, label, "Each edge is one line.", write, unit="line")


@cache
def find_encoding(key: str) -> Encoding:
    """By its key, or by a fact pattern such as "{source} -> {target}"."""
    if "{" in key:
        return line_by_line(key, key, Pattern(key).write)
    if key == OWN_ENCODING:  # a stand-in, until a run gives the lines of the user's function
        return line_by_line(key, "Your own encoding", sentence)
    if key not in ENCODINGS:
        raise InputError(f"No encoding is called {key!r}: {', '.join(ENCODINGS)}.")
    return ENCODINGS[key]
