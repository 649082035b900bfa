"""From rows of cells to records: a table of edges, a table of nodes, or else a matrix."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import (
    SAMPLE,
    Grid,
    Row,
    filled,
    named_header,
    starts_with_header,
    width,
    without_title,
)
from graphinsight_core.graphs.readers.matrix import find_matrix, read_matrix
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.records import Parsed, Records, make_unique, tidy
from graphinsight_core.graphs.readers.refusals import check_limit, quoted
from graphinsight_core.graphs.readers.vocabulary import fields_for, is_total
from graphinsight_core.graphs.summary import counted

_RULE = re.compile(r":?-{3,}:?|:-+:?|-+:")  # under the header of a Markdown table
# What an edge list's opening comments say, as KONECT, SNAP and people write them.
_KONECT = re.compile(r"(sym|asym|bip)\b\s*(\w*)")
_KONECT_SIZES = re.compile(r"(?P<edges>\d{1,30})\s+(?P<nodes>\d{1,30})\s+\d+\s*")
_SNAP_SIZES = re.compile(r"(?i)Nodes:\s*(?P<nodes>\d{1,30})\s+Edges:\s*(?P<edges>\d{1,30})")
_NEGATION = r"\b(?:not|non|no|never|neither|nor|without)\b|n['’]t\b"
_DIRECTION = re.compile(
    rf"(?P<not>(?:{_NEGATION})[\s-]*(?:an?\s+)?)?\b(?P<un>un-?)?directed\b(?!\s+by)"
    r"(?P<false>(?:\s+graph)?\s*[:=?]?\s*(?:false|no|0)\b(?!\s+\w))?"
)


def read_grid(grid: Grid, options: ReadOptions) -> Parsed:
    if not grid.rows:
        raise InputError("The file holds no nodes and no edges.")
    untitled = without_title(grid)
    if not (options.source or options.target) and (matrix := find_matrix(untitled)):
        return read_matrix(matrix, options.decimal)
    if options.header is not False and (start := named_header(grid)) is not None:
        return edge_table(grid.without(range(start), "a title"), options, has_header=True)
    first = filled(untitled.rows[0])
    chosen = {(name or "").strip().casefold() for name in (options.source, options.target)}
    if options.header is not None or chosen <= {*map(str.casefold, first)}:
        return edge_table(untitled, options, has_header=options.header is not False)
    has_header = starts_with_header(untitled)
    row = f"{untitled.place(0).capitalize()} ({quoted(', '.join(first))})"
    if has_header is None:
        message = f"{row} may be a header or an edge: say whether it names the columns."
        raise _records(untitled, [""] * len(untitled.rows[0])).question(message, "header")
    if has_header or not any(map(is_number, first)):
        role = "column names, not as an edge" if has_header else "an edge, not as column names"
        untitled = untitled.noting(f"{row} was read as {role}.")
    return edge_table(untitled, options, has_header=has_header)


def edge_table(grid: Grid, options: ReadOptions, *, has_header: bool) -> Parsed:
    header, body = _split_header(grid) if has_header else (None, _without_size_line(grid))
    if not body.rows:
        raise InputError(f"The table has a header ({grid.place(0)}) but no edges below it.")
    body = _without_footer(body)
    size = _check_widths(body, header)
    parsed = Parsed(f"{grid.format} edge table", _records(body, header or [""] * size))
    parsed = replace(parsed, notes=body.notes, is_table=True, likely_decimal=grid.likely_decimal)
    return _apply_comments(parsed, grid.comments, options)


def node_table(grid: Grid) -> Parsed:
    for number, row in enumerate(grid.rows[:30]):
        if fields_for("id", filled(row)) or fields_for("name", filled(row)):
            grid = grid.without(range(number), "a title")
            break
    else:
        if re.search(r"\d", grid.rows[0][0]):  # an id, so there is no header
            more = [""] * (max(map(width, grid.rows)) - 2)
            grid = replace(grid, rows=[["id", "label", *more], *grid.rows], lines=[0, *grid.lines])
    header, body = _split_header(grid)
    return Parsed(grid.format, Records(), _records(body, header), notes=body.notes)


def _records(body: Grid, titles: Row) -> Records:
    check_limit(len(body.rows) * len(titles), "cells")
    names = make_unique([tidy(title) or f"column {n}" for n, title in enumerate(titles, 1)])
    places = {name: place for place, name in enumerate(names)}
    cells = lru_cache(maxsize=16)(lambda name: body.column(places[name]))
    return Records(len(body.rows), tuple(names), cells, body.place)


def _split_header(grid: Grid) -> tuple[Row, Grid]:
    first, body = grid.rows[0], grid.after(1)
    header = first[: width(first)]
    # Files that were joined end to end keep their headers.
    body = body.without([n for n, row in enumerate(body.rows) if row == first], "a repeated header")
    if body.rows and all(_RULE.fullmatch(cell) for cell in filled(body.rows[0])):
        body = body.after(1)
    sample = body.rows[:SAMPLE]
    numbered = len({row[0] for row in sample if row[0].isdecimal()}) == len(sample)
    # R writes row numbers with no heading. Between commas, one cell more is likelier a slip.
    if grid.separator != "," and numbered and {width(row) for row in sample} == {len(header) + 1}:
        return ["", *header], body.noting("The first column was taken to hold row numbers.")
    # A worksheet's cells beyond the last name are columns too. In text they may be a slip.
    size = max([len(header), *map(width, sample if grid.separator else body.rows)])
    return (first if grid.separator else first + [""] * size)[:size], body


def _without_size_line(grid: Grid) -> Grid:
    """Course exercises, and Matrix Market files without their banner, open with their counts."""
    *nodes, edges = first = filled(grid.rows[0])
    counts = edges == str(len(grid.rows) - 1) and len(set(nodes)) == 1 and nodes[0].isdecimal()
    if counts and {len(first), grid.after(1).usual_width} == {2, 3}:
        return grid.without([0], "the counts of nodes and edges")
    return grid


def _without_footer(body: Grid) -> Grid:
    number, last = len(body.rows) - 1, body.rows[-1]
    texts = [cell for cell in filled(last) if not is_number(cell)]
    if len(filled(last)) < len(filled(body.rows[0])) and len(texts) == 1 and is_total(texts[0]):
        return body.without([number], "a total")
    if not (number and body.lines[-1] - body.lines[-2] > 1 and " " in last[0].strip()):
        return body
    note = f"{body.place(number).capitalize()} stands apart but was read as an edge."
    return body.noting(note) if last[1:] else body.without([number], "a footnote")


def _check_widths(body: Grid, header: Row | None) -> int:
    """A cell too many means that a name or number was split, and the rest have shifted."""
    size = body.usual_width if header is None else len(header)
    lengths = set(map(len, body.rows))
    if header is None and not body.separator:
        size = max(lengths)
    if header is None and size == 2 and max(lengths) > 2 and mostly_numbers(body.column(2)):
        size = 3  # only some edges have a weight
    if size < 2:
        only = f"{body.place(0)} holds only {quoted(' '.join(filled(body.rows[0])))}"
        raise InputError(f"This is not a graph in a known format: {only}, and not two nodes.")
    # Between spaces, a missing cell leaves no trace of which one it was.
    fewest = size if body.separator == " " and size > 3 else 0
    for number, row in enumerate(body.rows if max(lengths) > size or min(lengths) < fewest else ()):
        if not fewest <= width(row) <= size:
            raise InputError(
                f"There are {counted(width(row), 'cell')} in {body.place(number)}, where the "
                f"table has {size}: put quotation marks around any that holds the separator."
            )
    return size


def _apply_comments(parsed: Parsed, comments: Sequence[str], options: ReadOptions) -> Parsed:
    if konect := _KONECT.match("".join(comments[:1])):
        parsed = _apply_konect(parsed, *konect.groups())
        sizes = next(filter(None, map(_KONECT_SIZES.fullmatch, comments)), None)
    else:
        parsed = replace(parsed, directed=_stated_direction(parsed, comments, options))
        sizes = next(filter(None, map(_SNAP_SIZES.search, comments)), None)
        parsed = replace(parsed, format="SNAP edge list") if sizes else parsed
    if sizes is None:
        return parsed
    check_limit(int(sizes["nodes"]), "nodes")
    check_limit(count := int(sizes["edges"]), "edges")
    note = f"A comment counts {count:,} edges, but the file lists {parsed.edges.size:,}."
    return parsed if count == parsed.edges.size else replace(parsed, notes=[*parsed.notes, note])


def _stated_direction(parsed: Parsed, comments: Sequence[str], options: ReadOptions) -> bool | None:
    """From the first comment that speaks of it. If that is unclear, the user is asked."""
    for comment in comments:
        said: set[bool | None] = set()
        for clause in re.split(r"[,;.()]|\b(?:and|but)\b", comment[:1000].casefold()):
            for found in _DIRECTION.finditer(clause):
                is_unclear = re.search(_NEGATION, clause[: found.start()])
                said.add(None if is_unclear else sum(map(bool, found.groups())) % 2 == 0)
        if said in ({True}, {False}):
            return said.pop()
        if said and options.directed is None:
            message = f"The comment {quoted(comment)} leaves the direction unclear: choose it."
            raise parsed.edges.question(message, "directed")
    return None


def _apply_konect(parsed: Parsed, structure: str, weights: str) -> Parsed:
    edges, notes = parsed.edges, list(parsed.notes)
    names = list(edges.fields)
    cells = [edges.cells(name) for name in names]
    names[:2] = "source", "target"
    # An unweighted list with times has a third column of ones, only to fill the place.
    if weights in ("unweighted", "positive") and cells[2:] and {*cells[2]} == {"1"}:
        names[2] = "ones"
    if structure == "bip":
        notes.append("This bipartite graph numbers its sides apart, so names start with L or R.")
        cells[:2] = ([node and side + node for node in cells[n]] for n, side in enumerate("LR"))
    edges = replace(edges, fields=tuple(names), cells=lambda name: cells[names.index(name)])
    directed = structure == "asym"
    return replace(parsed, format="KONECT edge list", edges=edges, directed=directed, notes=notes)
