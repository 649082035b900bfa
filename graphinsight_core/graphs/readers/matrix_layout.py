"""Recognising an adjacency matrix, with or without the names of its nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, Row, column, counts_up, width
from graphinsight_core.graphs.readers.header import named_header
from graphinsight_core.graphs.readers.names import tidy
from graphinsight_core.graphs.readers.numerals import (
    is_number,
    mostly_numbers,
    parse_number,
)
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import is_total, plain

NO_EDGE = {"", "-", "–", "—", ".", "na", "n/a", "nan", "inf", "∞", "null", "none", "false"}
_GENERATED_NAME = re.compile(r"[vx]?\d+")
# Up to this size, a square of numbers may as well be a short list of edges.
_SMALL = 3


@dataclass(frozen=True)
class Matrix:
    """A grid that holds only the entries. Rows may be short; `order` has each column's node."""

    grid: Grid
    names: Sequence[str]
    order: Sequence[int]


def find_matrix(grid: Grid) -> Matrix | None:
    count, widest = len(grid.rows), max(map(len, grid.rows))
    if count < 2 or count > widest + _SMALL:
        return None
    grid = _without_row_numbers(grid)
    headed = _with_names_at_left(grid)
    if headed is None:
        return _with_both_names(grid) or _with_fewer_names(grid)
    if matrix := _with_both_names(_without_margins(headed)):
        return matrix
    if named_header(grid) is not None:
        return None
    raise InputError(_what_is_amiss(headed))


def _without_row_numbers(grid: Grid) -> Grid:
    """R and pandas number the rows, even where the next column names them."""
    top, *body = grid.rows
    names = set(column(body, 1))
    if not counts_up(column(body, 0)) or any(map(is_number, names)) or len(names & set(top)) < 2:
        return grid
    header = top[1:] if len(top) == len(body[0]) else top
    return replace(grid, rows=[header or top, *(row[1:] or row for row in body)])


def _with_names_at_left(grid: Grid) -> Grid | None:
    """The grid, if the same names head its rows and columns, as only a matrix's do."""
    top = [tidy(cell) for cell in grid.rows[0]]
    for place in (0, len(top) - 1):
        shared = set(top) & set(map(tidy, column(grid.rows[1:], place))) - {""}
        if len(shared) >= _SMALL and not is_number(top[place]):
            rows = [row[place : place + 1] + row[:place] for row in grid.rows]
            return replace(grid, rows=rows) if place and all(rows) else grid
    return None


def _without_margins(grid: Grid) -> Grid:
    """Drop totals below, and totals or remarks at the right."""
    if is_total(grid.rows[-1][0]):
        grid = grid.without([len(grid.rows) - 1], "a total")
    last = width(grid.rows[0]) - 1
    title, body = grid.rows[0][last], grid.rows[1:]
    if len(body) < last and (is_total(title) or not mostly_numbers(column(body, last))):
        rows = [row[:last] for row in grid.rows]
        return replace(grid, rows=rows).noting(f"The column {quoted(title)} was left out.")
    return grid


def _what_is_amiss(grid: Grid) -> str:
    columns = [tidy(cell) for cell in grid.rows[0]]
    rows = [tidy(cell) for cell in grid.column(0)]
    in_columns, in_rows = set(columns), set(rows)
    for number, name in enumerate(rows[1:], 1):
        if name not in in_columns or not name:
            return f"The matrix has no column for {grid.place(number)} ({quoted(name)})."
    if missing := [name for name in columns if name and name not in in_rows]:
        return f"The matrix has no row for {listed(missing)} ({grid.place(0)})."
    return f"The matrix under {grid.place(0)} is not a square of numbers."


def _with_both_names(grid: Grid) -> Matrix | None:
    top, body = grid.rows[0][: width(grid.rows[0])], grid.after(1)
    count = len(body.rows)
    if len(top) not in (count, count + 1) or count < 2 or not _are_entries(body.rows, 1):
        return None
    rows, columns = [tidy(n) for n in body.column(0)], [tidy(n) for n in top[-count:]]
    has_corner = len(top) > count
    if is_number(top[0]) if has_corner else max(map(len, body.rows)) <= count:
        return None
    entries = replace(body, rows=[row[1:] for row in body.rows])
    if len(set(rows)) == count and set(rows) == set(columns):
        places = {name: place for place, name in enumerate(rows)}
        return Matrix(entries, rows, [places[name] for name in columns])
    differing = [(r, c) for r, c in zip(rows, columns, strict=True) if plain(r) != plain(c)]
    generated = [
        all(_GENERATED_NAME.fullmatch(plain(name)) for name in names) for names in (rows, columns)
    ]
    blank_corner = not has_corner or not top[0].strip()
    numbered = blank_corner and any(generated) and count > _SMALL and named_header(grid) is None
    if 2 * len(differing) >= count and not numbered:
        return None
    if differing:
        row_name, column_name = map(quoted, differing[0])
        entries = entries.noting(
            f"Rows and columns were matched by position, as row {row_name} is column {column_name}."
        )
    return Matrix(entries, columns if generated == [True, False] else rows, range(count))


def _with_fewer_names(grid: Grid) -> Matrix | None:
    """Names above only, at the left only, or nowhere."""
    count, size = len(grid.rows), max(map(width, grid.rows))
    if count == size + 1 and _are_entries(grid.rows[1:]) and named_header(grid) is None:
        names, entries = grid.rows[0][:size], grid.after(1)
        if _are_entries([names]) and not counts_up(names):
            return None
    elif count == size - 1 and _are_entries(grid.rows, 1) and not _are_entries(grid.rows):
        names, entries = grid.column(0), replace(grid, rows=[row[1:] for row in grid.rows])
    elif count == size and _are_entries(grid.rows):
        names = [str(node) for node in range(count)]
        entries = grid.noting("The square of numbers was read as a matrix of nodes from 0 up.")
    else:
        return None
    if len(names) != len(entries.rows) or not _is_unlike_an_edge_list(entries):
        return None
    return Matrix(entries, names, range(len(names)))


def _are_entries(rows: Sequence[Row], start: int = 0) -> bool:
    """Lenient in a larger table, so that one bad entry is reported as such."""
    cells = [cell.strip().casefold() for row in rows[:20] for cell in row[start : start + 20]]
    bad = sum(not (cell in NO_EDGE or cell == "true" or is_number(cell)) for cell in cells)
    return 9 * bad <= len(cells) and (bad == 0 or len(rows) > _SMALL)


def _is_unlike_an_edge_list(entries: Grid) -> bool:
    rows = entries.rows
    if len(rows) < _SMALL or any(c.startswith(("sym", "asym", "bip")) for c in entries.comments):
        return False
    if len(rows) > _SMALL + 1:
        return True
    values = [[parse_number(cell) or 0 for cell in column(rows, n)] for n in range(len(rows))]
    flat = [value for line in values for value in line]
    symmetric = values == [list(line) for line in zip(*values, strict=True)]
    no_loops = not any(flat[:: len(rows) + 1])
    sparse = flat.count(0) > len(rows)
    return no_loops or sparse or (0 in flat and (symmetric or set(flat) <= {0, 1}))
