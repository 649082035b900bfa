"""Pajek's .net files, and the first network of a .paj project."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.numerals import parse_number
from graphinsight_core.graphs.readers.records import Parsed, records_of
from graphinsight_core.graphs.readers.refusals import LIMITS, check_limit, quoted

_HEADING = re.compile(r"\*[ \t]*([A-Za-z]*)\s*([0-9]{0,30})\s*([0-9]{0,30})")
_VERTEX = re.compile(r'(\d+)(?!\S)\s*(?:"((?:[^"\\]|\\.)*+)"(?!\S)|"(.*?)"(?!\S)|(?!")(\S*))(.*)')
_EDGE_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_LATER_SECTIONS = ("network", "partition", "vector", "permutation", "cluster")


class _Section(NamedTuple):
    heading: re.Match[str]
    line: int
    rows: list[tuple[int, str]]  # each with its line

    @property
    def name(self) -> str:
        return self.heading[1].lower()


def read_pajek(text: str) -> Parsed:
    (vertices, *sections), notes = _first_network(text)
    if not vertices.heading[2]:
        raise InputError(f"*Vertices in line {vertices.line} is not followed by their number.")
    count, first_mode = int(vertices.heading[2]), int(vertices.heading[3] or 0)
    check_limit(count, "nodes")
    named = dict(_vertex(*row) for row in vertices.rows)
    every_link = (link for part in sections for link in _links(part, count, first_mode))
    links = list(islice(every_link, LIMITS["edges"] + 1))
    used = {link[end]: link["line"] for link in links for end in ("source", "target")}
    used |= dict.fromkeys(named, vertices.line)
    # Pajek counts from 1, but some tools that write its format count from 0.
    ids = [str(number + ("0" not in used)) for number in range(count)]
    if unknown := min(used.keys() - ids, default=None):
        where = f"{quoted(unknown)} in line {used[unknown]}"
        raise InputError(f"Vertex {where} is not among the {count:,} that the file declares.")
    is_matrix = {section.name for section in sections} == {"matrix"}
    if is_matrix and all(parse_number(link["weight"]) == 1 for link in links):
        links = [{key: link[key] for key in link if key != "weight"} for link in links]
    lines = [link.pop("line") for link in links]
    edges = records_of(links, lambda row: f"line {lines[row]}")
    nodes = records_of([named.get(node, {}) for node in ids], str, id=ids)
    return Parsed("Pajek", edges, nodes, notes=notes, is_matrix=is_matrix and not first_mode)


def _first_network(text: str) -> tuple[list[_Section], list[str]]:
    sections: list[_Section] = []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        heading = _HEADING.match(row)
        if heading and sections and heading[1].lower() in _LATER_SECTIONS:
            return sections, [f"Left out: everything from line {line} on."]
        if heading and heading[1].lower() in (_EDGE_SECTIONS if sections else ["vertices"]):
            sections.append(_Section(heading, line, []))
        elif heading and sections:
            raise InputError(f"The section {quoted(row)} in line {line} is not expected there.")
        elif sections and row and row[0] not in "%#":
            sections[-1].rows.append((line, row))
    return sections, []


def _vertex(line: int, row: str) -> tuple[str, dict[str, str]]:
    if not (vertex := _VERTEX.match(row)):
        raise InputError(f"The vertex in line {line} is not a number and a name.")
    name = (vertex[2] or vertex[3] or vertex[4] or "").replace('\\"', '"')
    name = re.sub(r"&#\d{1,7};", lambda code: html.unescape(code[0]), name)
    return _id(vertex[1]), {"name": name, **({"drawing": vertex[5]} if vertex[5] else {})}


def _id(text: str) -> str:
    return text and (text.lstrip("-0") or "0")


def _links(section: _Section, count: int, first_mode: int) -> Iterator[dict[str, Any]]:
    directed = not first_mode if section.name == "matrix" else section.name.startswith("arcs")
    rows = ((line, row.split()) for line, row in section.rows)
    for line, cells in _entries(section, count, first_mode) if section.name == "matrix" else rows:
        # In a network of several relations, a line may open with its relation's number.
        source, *rest = cells[1:] if cells[0].endswith(":") and cells[1:] else cells
        link = {"source": _id(source), "directed": directed, "line": line}
        if section.name.endswith("list"):
            yield from (link | {"target": _id(end)} for end in rest)
            continue
        target, *more = rest or [""]
        if more and (not more[0].isalpha() or len(more) == 1):  # else an option, such as "c Red"
            link["weight"] = more.pop(0)
        yield link | {"target": _id(target)} | ({"drawing": more} if more else {})


def _entries(matrix: _Section, count: int, first_mode: int) -> Iterator[tuple[int, list[str]]]:
    """A two-mode matrix has the first kind of node as its rows and the second as its columns."""
    height, width = (first_mode, count - first_mode) if first_mode else (count, count)
    if sum(len(row.split()) for _, row in matrix.rows) != height * width or width < 1:
        raise InputError(f"The matrix under line {matrix.line} is not {height} × {width}.")
    cells = ((line, cell) for line, row in matrix.rows for cell in row.split())
    for place, (line, cell) in enumerate(cells):
        if cell.strip("0.-"):
            yield line, [str(place // width + 1), str(place % width + first_mode + 1), cell]
