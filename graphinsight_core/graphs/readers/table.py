"""Splitting delimited text into rows, and telling an edge table from an adjacency matrix."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import StringIO
from itertools import chain, islice, repeat

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.edge_table import read_edge_table
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, filled, usual_width, width
from graphinsight_core.graphs.readers.header import (
    named_header,
    names_ends,
    starts_with_header,
    without_title,
)
from graphinsight_core.graphs.readers.listings import as_listing, listing
from graphinsight_core.graphs.readers.matrix import read_matrix
from graphinsight_core.graphs.readers.matrix_layout import find_matrix
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.reading import Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_COLUMNS, MAX_EDGES, check_count, quoted

_FORMATS = {
    "\t": "Tab-separated",
    ";": "Semicolon-separated",
    "|": "Bar-separated",
    ",": "Comma-separated",
    " ": "Space-separated",
}
_OPENING = re.compile(r"(?:[ \t]*(?:(?:[#%]++(?:[ \t].*)?|%.*|sep=.)[ \t]*)?\n)*+")
_COMMENT_MARKS = ("#", "%")
_SAMPLE_CHARACTERS = 300_000
_LONGEST_LINE = 1_000_000
_LITTLE_WORD = re.compile(
    "the|and|of|is|are|was|were|to|in|on|at|that|this|its?|with|for|from|by|as|an|has|have|we"
)


def read_delimited(text: str, options: ReadOptions) -> Draft:
    grid = split_text(text)
    if _is_prose(grid):
        raise InputError("This is prose, not a graph: a graph file has one edge on each line.")
    is_left_to_us = options.header is None and not (options.source or options.target)
    if is_left_to_us and grid.separator in " \t" and (listed := as_listing(grid)):
        return listed
    return read_grid(grid, options)


def _is_prose(grid: Grid) -> bool:
    """Running words, of which many are the little ones that hold a sentence together."""
    rows = grid.rows[:SAMPLE]
    is_spaced = all(cell.startswith(" ") for row in rows for cell in row[1:])
    cells = [cell for row in rows for cell in filled(row)]
    is_table = len({*map(len, rows)}) == 1 and len({*cells}) < len(cells)  # its names recur
    may_be = grid.separator == " " or (grid.separator in ",;" and is_spaced and not is_table)
    if not may_be or named_header(grid) is not None:
        return False
    lines = [" ".join(row).split() for row in rows]
    words = [word.strip(".,;:!?\"'").lower() for line in lines for word in line]
    little = sum(bool(_LITTLE_WORD.fullmatch(word)) for word in words)
    sentences = sum(len(line) > 2 and bool(re.search(r"[^\W\d][.!?]$", line[-1])) for line in lines)
    return 2 * sentences > len(lines) or (
        len(words) >= 4 * len(lines) > 0 and 5 * little >= len(words)
    )


def read_adjacency_list(text: str, options: ReadOptions) -> Draft:
    grid = split_text(text)
    if named_header(grid) is not None:  # an edge table, whatever its comment calls it
        return read_grid(grid, options)
    if "{" in text:
        raise InputError("A multiline adjacency list cannot be read: export an edge list.")
    return listing(grid, "Adjacency list", has_relation=False)


def read_grid(grid: Grid, options: ReadOptions) -> Draft:
    if not grid.rows:
        raise InputError("The file holds no nodes and no edges.")
    untitled = without_title(grid)
    if not (options.source or options.target) and (matrix := find_matrix(untitled)):
        return read_matrix(matrix, options)
    if options.header is not False and (start := named_header(grid)) is not None:
        return read_edge_table(grid.without(range(start), "a title"), True, options)
    if options.header is not None:
        return read_edge_table(untitled, options.header, options)
    first = filled(untitled.rows[0])
    chosen = {(name or "").strip().casefold() for name in (options.source, options.target)}
    if chosen <= set(map(str.casefold, first)):
        return read_edge_table(untitled, True, options)
    has_header, certain = starts_with_header(untitled)
    if has_header or not certain:
        role = "column names, not as an edge" if has_header else "an edge, not as column names"
        shown = quoted(", ".join(first))
        untitled = untitled.noting(
            f"{untitled.place(0).capitalize()} ({shown}) was read as {role}."
        )
    return read_edge_table(untitled, has_header, options)


def split_text(text: str) -> Grid:
    check_count(text.count("\n"), 4 * MAX_EDGES, "lines")
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    comments = [line.lstrip("#% \t") for line in text[:start].split("\n", SAMPLE)[:SAMPLE]]
    separator = _find_separator(text[start : start + _SAMPLE_CHARACTERS])
    rows, lines = [], []
    first_line = text.count("\n", 0, start) + 1
    for line, row in _split(text[start:], separator, first_line):
        if row and (row[0].strip() or filled(row)):
            rows.append(row)
            lines.append(line)
            if len(rows) > MAX_EDGES + SAMPLE:
                check_count(len(rows), MAX_EDGES, "rows of edges")
    check_count(max(map(len, rows), default=0), MAX_COLUMNS, "columns")
    grid = Grid(_FORMATS[separator], rows, lines, separator, list(filter(None, comments)))
    if any(text.find(mark, start) >= 0 for mark in _COMMENT_MARKS):
        grid = _without_comments(grid)
    return _with_commented_header(grid)


def _split(text: str, separator: str, first_line: int = 1) -> Iterable[tuple[int, Row]]:
    lines = text.split("\n")
    check_count(max(map(len, lines)), _LONGEST_LINE, "characters in one line")
    if '"' not in text:
        return enumerate(map(str.split, lines, repeat(separator.strip(" ") or None)), first_line)
    if separator != " ":
        return _split_quoted(lines, separator, first_line)
    return _split_quoted([line.replace("\t", " ").strip() for line in lines], " ", first_line)


def _split_quoted(lines: list[str], separator: str, first_line: int) -> Iterator[tuple[int, Row]]:
    # With one more line, a quote left open on the last one shows like any other.
    lines = [line + "\n" for line in chain(lines, [""])]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for row in reader:
            if reader.line_num > done + 1:
                # A lenient reader lets one stray quote swallow the rows below it.
                spanned = lines[done : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            yield first_line + done, row
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"A quotation mark in line {first_line + done} is never closed, "
            f"or a cell there is longer than {csv.field_size_limit():,} characters."
        ) from None


def _sample(text: str, separator: str) -> list[Row]:
    try:
        return [row for _, row in _split(text, separator) if filled(row)]
    except InputError:  # The sample may end inside quotes; the full read reports real faults.
        return _sample(text.replace('"', ""), separator)


def _find_separator(text: str) -> str:
    text = "".join(islice(filter(str.strip, StringIO(text)), SAMPLE))
    samples = {separator: _sample(text, separator) for separator in _FORMATS}
    splitting = {
        separator: sum(len(row) > 1 for row in rows) for separator, rows in samples.items()
    }
    total = max(map(len, samples.values()))
    for separator, rows in samples.items():
        # Spaces also split a title such as "Flights from A to B".
        headed = separator != " " and any(names_ends(row) for row in rows[:20])
        if headed and splitting[separator] > min(1, total - 1):
            return separator
    if _only_spaces_fit(samples):
        return " "
    best = max("\t;|,", key=splitting.__getitem__)
    return best if splitting[best] and 2 * splitting[best] >= total else " "


def _only_spaces_fit(samples: dict[str, list[Row]]) -> bool:
    """Whether these are rows like "a b 1,5", or numbers between both tabs and spaces."""
    rows = samples[" "]
    if len({len(row) for row in rows}) != 1 or len(rows[0]) <= max(2, usual_width(samples["\t"])):
        return False
    return all(
        all(map(is_number, row[2:])) and not re.search("[,;|]", row[0] + row[1]) for row in rows
    ) and (usual_width(samples["\t"]) < 2 or all(is_number(row[0]) for row in rows))


def _without_comments(grid: Grid) -> Grid:
    """Drop comments, but not the edges of a node named "#tag"."""
    if grid.separator == " ":
        cut = [row[: row.index("#", 2)] if "#" in row[2:] else row for row in grid.rows]
        grid = replace(grid, rows=cut)
    marked = [n for n, row in enumerate(grid.rows) if row[0].lstrip().startswith(_COMMENT_MARKS)]
    others = [row for row in grid.rows[:SAMPLE] if not row[0].lstrip().startswith(_COMMENT_MARKS)]
    size = usual_width(others or grid.rows)
    numbered = len(others) > 1 and all(is_number(row[0]) for row in others[1:])

    def is_comment(row: Row) -> bool:
        if grid.separator == " ":
            return numbered or len(row) != size or not row[0].strip("#%")
        return width(row) < min(size, 2)

    comments = [n for n in marked if is_comment(grid.rows[n]) and not _heads(grid, n, size)]
    opening = [n for place, n in enumerate(comments[:SAMPLE]) if place == n]
    texts = [" ".join(grid.rows[n]).lstrip("#% ") for n in opening]
    return replace(grid.without(comments, "a comment"), comments=[*grid.comments, *texts])


def _heads(grid: Grid, row: int, size: int) -> bool:
    return row == 0 and width(grid.rows[0]) == size and names_ends(grid.rows[0])


def _with_commented_header(grid: Grid) -> Grid:
    """SNAP and numpy put the column names in the last comment."""
    if not grid.comments or not grid.rows or names_ends(grid.rows[0]):
        return grid
    size = usual_width(grid.rows)
    for separator in (grid.separator, " "):
        names = _sample(grid.comments[-1], separator)
        if names and width(names[0]) == size and names_ends(names[0]):
            return replace(grid, rows=[names[0], *grid.rows], lines=[1, *grid.lines])
    return grid
