"""Adjacency matrices, with or without the names of their nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.draft import Columns, Draft
from graphinsight_core.graphs.readers.grid import Grid, Row, column, width
from graphinsight_core.graphs.readers.header import named_header
from graphinsight_core.graphs.readers.limits import MAX_EDGES, check_count
from graphinsight_core.graphs.readers.names import tidy
from graphinsight_core.graphs.readers.numerals import is_number, parse_number, parse_numbers
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.vocabulary import plain
from graphinsight_core.graphs.readers.wording import listed, quoted

_NO_EDGE = {"", "-", "–", "—", ".", "na", "n/a", "nan", "inf", "∞", "null", "none", "false"}
_GENERATED_NAME = re.compile(r"[vx]?\d+")
# Up to this size, a square of numbers may as well be a short list of edges.
_SMALL = 3

Entries = dict[tuple[int, int], float]


@dataclass(frozen=True)
class Matrix:
    """A grid that holds only the entries. Rows may be short; `order` has each column's node."""

    grid: Grid
    names: Sequence[str]
    order: Sequence[int]


def find_matrix(grid: Grid) -> Matrix | None:
    count, widest = len(grid.rows), max(map(len, grid.rows))
    if count < 2 or count > widest + 1:
        return None
    return _with_both_names(grid) or _with_fewer_names(grid)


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
    if 2 * len(differing) >= count and (count <= _SMALL or not blank_corner or not any(generated)):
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
        if _are_entries([names]) and names != [str(n) for n in range(size)]:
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
    bad = sum(not (cell in _NO_EDGE or cell == "true" or is_number(cell)) for cell in cells)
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
    return no_loops or (0 in flat and (symmetric or set(flat) <= {0, 1}))


def read_matrix(matrix: Matrix, options: ReadOptions) -> Draft:
    grid = matrix.grid
    entries, notes = _entries(matrix, options)
    if all(entries.get((b, a)) == value for (a, b), value in entries.items()):
        likely = False, "the matrix is symmetric"
        if not options.directed:
            entries = {(a, b): value for (a, b), value in entries.items() if a <= b}
    elif _is_half_blank(grid.rows):
        likely = False, "half of the matrix is left blank"
    else:
        likely = True, "the matrix is not symmetric; edges go from row to column"
    binary = set(entries.values()) <= {1}
    pairs = list(entries)
    weights = [] if binary else [format_number(value) for value in entries.values()]
    ids = [f"{node + 1}" for node in range(len(matrix.names))]
    return Draft(
        f"{grid.format} adjacency matrix",
        [ids[row] for row, _ in pairs],
        [ids[place] for _, place in pairs],
        Columns.from_weights(weights, lambda edge: grid.place(pairs[edge][0])),
        nodes=list(zip(ids, matrix.names, strict=True)),
        likely_directed=likely,
        decimal=".",
        notes=[*grid.notes, *notes],
    )


def _entries(matrix: Matrix, options: ReadOptions) -> tuple[Entries, list[str]]:
    grid, count = matrix.grid, len(matrix.names)

    def place(text: str) -> str:
        return grid.place(next(n for n, row in enumerate(grid.rows) if text in row))

    _check_row_lengths(grid, count)
    texts: dict[str, None] = {}
    for row in grid.rows:
        texts |= dict.fromkeys(row)
        check_count(len(texts), 2 * MAX_EDGES, "edges")
    blanks = [text for text in texts if text.strip().casefold() in _NO_EDGE]
    ticks = {text: 1 for text in texts if text.strip().casefold() == "true"}
    special = {*blanks, *ticks}
    numbers = [text for text in texts if text not in special]
    values, notes = parse_numbers(numbers, options.decimal, grid.likely_decimal, place)
    if (bad := next((text for text, value in values.items() if value is None), None)) is not None:
        raise InputError(f"The matrix entry {quoted(bad)} ({place(bad)}) is not a number.")
    edges = {text: value for text, value in {**values, **ticks}.items() if value}
    entries: Entries = {}
    for source, row in enumerate(grid.rows):
        entries |= {(source, matrix.order[n]): edges[t] for n, t in enumerate(row) if t in edges}
        check_count(len(entries), 2 * MAX_EDGES, "edges")
    if words := [text.strip() for text in blanks if text.strip()]:
        notes.append(f"In the matrix, {listed(words)} was read as no edge.")
    return entries, notes


def _check_row_lengths(grid: Grid, count: int) -> None:
    triangle = all(len(row) in (n, n + 1) for n, row in enumerate(grid.rows))
    for number, row in enumerate(grid.rows):
        if width(row) > count or (len(row) < count and grid.separator and not triangle):
            raise InputError(
                f"The matrix has {count} nodes, but {grid.place(number)} has {width(row)} entries."
            )


def _is_half_blank(rows: Sequence[Row]) -> bool:
    """A triangle of zeros is an acyclic graph; a blank one was left out to save typing."""
    halves = [row[:n] for n, row in enumerate(rows)], [row[n + 1 :] for n, row in enumerate(rows)]
    return any(not any("".join(cells).strip() for cells in half) for half in halves)
