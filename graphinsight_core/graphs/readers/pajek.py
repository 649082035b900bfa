"""Pajek's .net files, and the first network of a .paj project."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.numerals import is_number, parse_number
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, MAX_NODES, check_count, quoted

_HEADING = re.compile(r"^[ \t]*\*[ \t]*([A-Za-z]*)(.*)", re.MULTILINE)
_VERTEX = re.compile(r'(\S+)\s*(?:"((?:[^"\\]|\\.)*+)"(?!\S)|"(.*?)"(?!\S)|(\S*))')
_SIZES = re.compile(r"\s*([0-9]{1,30})(?:\s+([0-9]{1,30}))?(?!\S)")
_EDGE_SECTIONS = {"arcs", "edges", "arcslist", "edgeslist", "matrix"}
_MOST_SECTIONS = 10_000


class _Section(NamedTuple):
    name: str
    arguments: str
    line: int
    body: str

    def rows(self) -> Iterator[tuple[int, str]]:
        for line, text in enumerate(self.body.split("\n"), self.line):
            if (row := text.strip()) and row[0] not in "%#":
                yield line, row


class _Link(NamedTuple):
    source: str
    target: str
    weight: str
    directed: bool
    line: int


def read_pajek(text: str, options: ReadOptions) -> Draft:
    check_count(text.count("\n"), 2 * (MAX_NODES + MAX_EDGES), "lines")
    vertices, sections, notes = _first_network(list(_sections(text)))
    sizes = _SIZES.match(vertices.arguments)
    if not sizes:
        raise InputError(f"*Vertices in line {vertices.line} is not followed by their number.")
    count, first_mode = int(sizes[1]), int(sizes[2] or 0)
    check_count(count, MAX_NODES, "nodes by its own count")
    labels = _labels(vertices)
    every_link = (link for part in sections for link in _links(part, count, first_mode))
    links = list(islice(every_link, MAX_EDGES + 1))
    check_count(len(links), MAX_EDGES, "edges")
    only_matrices = {section.name for section in sections} == {"matrix"}
    if only_matrices and not first_mode and not options.directed:
        links, matrix_notes = _fold_matrix(links)
        notes += matrix_notes
    # Pajek counts from 1, but some tools that write its format count from 0.
    from_zero = "0" in labels or any("0" in link[:2] for link in links)
    ids = [str(number + (not from_zero)) for number in range(count)]
    _check_known(links, labels, set(ids), vertices.line)
    weights = [link.weight for link in links]
    if only_matrices and all(parse_number(weight) == 1 for weight in set(weights)):
        weights = []
    return Draft(
        "Pajek",
        [link.source for link in links],
        [link.target for link in links],
        Columns.from_weights(weights, lambda edge: f"line {links[edge].line}"),
        nodes=[(node, labels.get(node, "")) for node in ids],
        directed=sections[-1].name.startswith("arcs") if sections else None,
        edge_directed=[link.directed for link in links],
        notes=notes,
    )


def _sections(text: str) -> Iterator[_Section]:
    headings = list(islice(_HEADING.finditer(text), _MOST_SECTIONS + 1))
    check_count(len(headings), _MOST_SECTIONS, "sections")
    line, counted_to = 1, 0
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    for heading, end in zip(headings, ends, strict=False):
        line += text.count("\n", counted_to, heading.start())
        counted_to = heading.start()
        yield _Section(heading[1].lower(), heading[2], line, text[heading.end() : end])


def _first_network(sections: list[_Section]) -> tuple[_Section, list[_Section], list[str]]:
    start = next((n for n, section in enumerate(sections) if section.name == "vertices"), None)
    if start is None:
        raise InputError("The Pajek file has no *Vertices line.")
    vertices, *rest = sections[start:]
    for number, section in enumerate(rest):
        if section.name in {"network", "partition", "vector", "permutation", "cluster"}:
            return vertices, rest[:number], [f"Everything from line {section.line} was left out."]
        if section.name not in _EDGE_SECTIONS:
            raise InputError(
                f"The Pajek section {quoted('*' + section.name)} in line {section.line} "
                "is unknown or out of place."
            )
    return vertices, rest, []


def _labels(vertices: _Section) -> dict[str, str]:
    labels = {}
    for line, row in vertices.rows():
        vertex = _VERTEX.match(row)
        if not vertex or not vertex[1].isdecimal() or (vertex[4] or "").startswith('"'):
            raise InputError(f"The vertex in line {line} is not a number and a name.")
        label = (vertex[2] or vertex[3] or vertex[4] or "").replace('\\"', '"')
        labels[_id(vertex[1])] = re.sub(r"&#\d{1,7};", lambda code: html.unescape(code[0]), label)
    return labels


def _id(text: str) -> str:
    return text.lstrip("-0") or "0"


def _links(section: _Section, count: int, first_mode: int) -> Iterator[_Link]:
    if section.name == "matrix":
        yield from _matrix_links(section, count, first_mode)
        return
    directed = section.name.startswith("arcs")
    for line, row in section.rows():
        cells = row.split()
        # In a network of several relations, a line may open with its relation's number.
        source, *rest = cells[1:] if cells[0].endswith(":") and cells[1:] else cells
        if section.name.endswith("list"):
            yield from (_Link(_id(source), _id(end), "", directed, line) for end in rest)
        elif not rest:
            raise InputError(f"There is no target in line {line}: add it or drop the edge.")
        else:
            # Drawing options, such as "c Red", may stand where the weight would.
            is_weight = len(rest) > 1 and (not rest[1].isalpha() or len(rest) == 2)
            yield _Link(_id(source), _id(rest[0]), rest[1] if is_weight else "", directed, line)


def _matrix_links(section: _Section, count: int, first_mode: int) -> Iterator[_Link]:
    """A two-mode matrix has the first kind of node as its rows and the second as its columns."""
    height, width = (first_mode, count - first_mode) if first_mode else (count, count)
    wrong_size = f"The matrix under line {section.line} does not have {height} × {width} entries."
    seen = 0
    for line, row in section.rows():
        cells = row.split()
        if seen + len(cells) > height * width or width < 1:
            raise InputError(wrong_size)
        weighty = {cell for cell in set(cells) if not is_number(cell) or parse_number(cell) != 0}
        for place, cell in enumerate(cells, seen):
            if cell in weighty:
                source, target = place // width + 1, place % width + first_mode + 1
                yield _Link(str(source), str(target), cell, not first_mode, line)
        seen += len(cells)
    if seen != height * width:
        raise InputError(wrong_size)


def _fold_matrix(links: list[_Link]) -> tuple[list[_Link], list[str]]:
    entries = {link[:3] for link in links}
    if any((target, source, weight) not in entries for source, target, weight in entries):
        return links, []
    upper = [link for link in links if link.source.zfill(30) <= link.target.zfill(30)]
    note = "The matrix is symmetric, so it was read as undirected."
    return [link._replace(directed=False) for link in upper], [note]


def _check_known(links: list[_Link], labels: dict[str, str], ids: set[str], line: int) -> None:
    declared = f"the {len(ids):,} that line {line} declares"
    if unknown := next((node for node in labels if node not in ids), None):
        raise InputError(f"Vertex {quoted(unknown)} is not among {declared}.")
    for link in links:
        for node in link[:2]:
            if node not in ids:
                raise InputError(
                    f"Vertex {quoted(node)} in line {link.line} is not among {declared}."
                )
