"""Adjacency matrices, with or without their nodes' names; and Matrix Market, through SciPy."""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.grid import Grid, counts_up, filled, named_header, width
from graphinsight_core.graphs.readers.numerals import is_number, parse_number, parse_numbers
from graphinsight_core.graphs.readers.records import Parsed, numbered, records_of, tidy
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, listed, quoted
from graphinsight_core.graphs.readers.vocabulary import is_total, plain

_NO_EDGE = {"", "-", "–", "—", ".", "na", "n/a", "nan", "inf", "∞", "null", "none", "false"}
_SMALL = 3  # up to this size, a square of numbers may as well be a short list of edges


class Matrix(NamedTuple):
    grid: Grid  # a row for each node
    names: Sequence[str]
    columns: Sequence[int]  # where each node's column stands


def find_matrix(grid: Grid) -> Matrix | None:
    top, body = grid.rows[0], grid.after(1)
    widest = max(map(len, grid.rows))
    if not 2 <= len(body.rows) <= widest + _SMALL:
        return None
    titles = [tidy(cell) for cell in (top if len(top) == widest else ["", *top])]  # R has no corner
    is_edge_table = widest < 20 and named_header(grid) is not None  # many names may hold a pair
    matrix = _named_twice(titles, body, is_edge_table=is_edge_table)
    return matrix if matrix or is_edge_table else _named_once_or_never(grid)


def _named_twice(titles: list[str], body: Grid, *, is_edge_table: bool) -> Matrix | None:
    """The titles name the rows as well, in the first column, after row numbers, or in the last."""
    if is_total(body.rows[-1][0]):
        body = body.without([len(body.rows) - 1], "a total")
    for place in (0, 1, len(titles) - 1) if titles[1:] else ():
        names = [tidy(cell) for cell in body.column(place)]
        others = [n for n in range(width(titles)) if n != place]
        columns = {titles[n]: n for n in others if titles[n] and titles[n] in names}
        if is_number(titles[place]) or not _are_entries(body, [*columns.values()] or others):
            continue
        unused = [n for n in others if n not in columns.values() and titles[n]]
        lacking = [titles[n] for n in unused if n > place and _are_entries(body, [n])]
        lacking = [title for title in lacking if not is_total(title)]
        if len(columns) == len(names) > 1 and not lacking:
            counts = {titles[n]: len(filled(body.column(n))) for n in unused}
            body = body.noting(*left_out("the matrix", counts))
            return Matrix(body, names, [columns[name] for name in names])
        if place == 0 and len(others) == len(names) and _are_in_step(titles, names, is_edge_table):
            shown = titles[1:] if _are_numbered(names) > _are_numbered(titles[1:]) else names
            note = "The names of rows and columns differ, so they were matched by position."
            return Matrix(body.noting(note), shown[: len(names)], others)
        if len(columns) >= _SMALL and not is_edge_table:
            extra = [name for name in names if name not in columns] or names
            fault = f"no row for {listed(lacking)}" if lacking else f"no column for {listed(extra)}"
            raise InputError(f"The matrix above {body.place(0)} has {fault}.")
    return None


def _are_numbered(names: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[vx]?\d+", plain(name)) for name in names if name)


def _are_in_step(titles: list[str], names: list[str], is_edge_table: bool) -> bool:
    """Whether most rows are named as their columns are, or one side is only numbered."""
    alike = sum(plain(name) == plain(title) for name, title in zip(names, titles[1:], strict=False))
    is_numbered = not (titles[0] or is_edge_table) and any(map(_are_numbered, (names, titles)))
    return 2 * alike > len(names) or (is_numbered and len(names) > _SMALL)


def _named_once_or_never(grid: Grid) -> Matrix | None:
    rows, size = grid.rows, max(map(width, grid.rows))
    top = replace(grid, rows=rows[:1])
    is_named_above = not _are_entries(top, range(size)) or counts_up(rows[0][:size])
    if len(rows) == size + 1 and is_named_above:
        matrix = Matrix(grid.after(1), rows[0][:size], range(size))
    elif len(rows) == size - 1 and not _are_entries(grid, [0]):
        matrix = Matrix(grid, grid.column(0), range(1, size))
    else:
        note = "The square of numbers was read as a matrix of nodes from 0 up."
        matrix = Matrix(grid.noting(note), [*map(str, range(size))], range(size))
    rows, size = matrix.grid.rows, len(matrix.columns)
    is_konect = any(each.startswith(("sym", "asym", "bip")) for each in grid.comments)
    is_square = len(rows) == len(matrix.names) == size >= _SMALL
    if is_konect or not (is_square and _are_entries(matrix.grid, matrix.columns)):
        return None
    if size > _SMALL + 1:
        return matrix
    # Unlike a short list of edges, a matrix has zeros: on its diagonal, or many, or mirrored.
    values = [[parse_number(cell) or 0 for cell in matrix.grid.column(n)] for n in matrix.columns]
    flat = [value for line in values for value in line]
    is_regular = values == [*map(list, zip(*values, strict=True))] or {*flat} <= {0, 1}
    has_zeros = not any(flat[:: size + 1]) or flat.count(0) > size or (0 in flat and is_regular)
    return matrix if has_zeros else None


def _are_entries(grid: Grid, columns: Sequence[int]) -> bool:
    """Lenient in a larger table, so that one bad entry is reported as such."""
    cells = [cell.strip().casefold() for n in columns[:20] for cell in grid.column(n)[:20]]
    bad = sum(not (cell in _NO_EDGE or cell == "true" or is_number(cell)) for cell in cells)
    return 9 * bad <= len(cells) and (bad == 0 or len(grid.rows) > _SMALL)


def read_matrix(matrix: Matrix, decimal: str | None) -> Parsed:
    grid, count, last = matrix.grid, len(matrix.names), max(matrix.columns)
    is_triangle = len({len(row) - number for number, row in enumerate(grid.rows)}) == 1
    for number, row in enumerate(grid.rows if grid.separator and not is_triangle else ()):
        if len(row) <= last or width(row) > grid.usual_width > last:
            found = f"{grid.place(number)} has {len(row) + count - last - 1} entries"
            raise InputError(f"The matrix has {count} nodes, but {found}.")
    rows = [[row[n].strip() if n < len(row) else "" for n in matrix.columns] for row in grid.rows]

    def place(text: str) -> str:
        return grid.place(next(n for n, row in enumerate(rows) if text in row))

    texts = [text for text in dict.fromkeys(chain(*rows)) if text.casefold() not in _NO_EDGE]
    numbers = [text for text in texts if text.casefold() != "true"]
    values, notes = parse_numbers(numbers, decimal, grid.likely_decimal, place)
    weights = {t: format_number(values.get(t, 1)) for t in texts if values.get(t) != 0}
    check_limit(sum(map(weights.__contains__, chain(*rows))) // 2, "edges")
    pairs = [(u, v) for u, row in enumerate(rows) for v, text in enumerate(row) if text in weights]
    sources, targets = ([str(pair[end] + 1) for pair in pairs] for end in (0, 1))
    texts = [] if {*weights.values()} == {"1"} else [weights[rows[u][v]] for u, v in pairs]
    edges = records_of((), numbered("entry"), source=sources, target=targets, weight=texts)
    nodes = records_of((), str, id=[str(n + 1) for n in range(count)], name=matrix.names)
    # A triangle of zeros is an acyclic graph; a blank one was left out to save typing.
    halves = [row[:n] for n, row in enumerate(rows)], [row[n + 1 :] for n, row in enumerate(rows)]
    likely = (True, "the matrix is not symmetric; edges go from row to column")
    if not all(any(chain(*half)) for half in halves):
        likely = (False, "half of the matrix is left blank")
    name, notes = f"{grid.format} adjacency matrix", [*grid.notes, *notes]
    return Parsed(name, edges, nodes, None, notes, likely, is_matrix=True, decimal=".")


def read_matrix_market(text: str) -> Parsed:
    from scipy import io, sparse

    banner, _, body = text.strip().partition("\n")
    # SciPy reads "1,5" and a whole number's "1.5" as 1, and a null character crashes it.
    body, banner = re.sub(r"(?m)^[ \t]*%.*", "", body), banner.lower().replace("integer", "real")
    if stray := re.search(r"[^0-9eE+. \t\n-].*", body):
        raise InputError(f"The matrix has {quoted(stray[0])} among its numbers.")
    data = f"%%MatrixMarket{banner.partition('market')[2]}\n{body}\n".encode()
    try:
        height, width, count, layout, kind, symmetry = io.mminfo(BytesIO(data))
        check_limit(height if height == width else height + width, "nodes")
        check_limit(count, "cells" if layout == "array" else "edges")
        is_odd = symmetry != "general" and (height != width or (layout == "array" and height < 2))
        if is_odd or kind == "complex" or not height * width:
            raise ValueError(f"a {kind} {symmetry} matrix of {height} × {width} is no graph")
        matrix = io.mmread(BytesIO(data))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"The Matrix Market file cannot be read: {error}") from None
    if layout == "array":  # its values run down the columns
        matrix = sparse.coo_array(matrix.T).T
    check_limit(matrix.nnz // 2, "edges")
    left, right = ("", "") if height == width else ("L", "R")
    ids = [f"{left}{n + 1}" for n in range(height)]
    ids += [f"{right}{n + 1}" for n in range(width) if right]
    # SciPy adds a half matrix's mirror images at the end. Each belongs right after its entry.
    mirrored = np.flatnonzero(matrix.row[:count] != matrix.col[:count])
    is_half = layout != "array" and symmetry != "general"
    order = np.argsort(np.r_[:count, mirrored], kind="stable") if is_half else slice(None)
    sources = [f"{left}{n + 1}" for n in matrix.row[order].tolist()]
    targets = [f"{right}{n + 1}" for n in matrix.col[order].tolist()]
    weights = [] if kind == "pattern" else [*map(str, matrix.data[order].tolist())]
    edges = records_of((), numbered("entry"), source=sources, target=targets, weight=weights)
    note = "The matrix is not square, so its rows (L) and columns (R) are two kinds of node."
    is_symmetric, nodes = symmetry == "symmetric", records_of((), str, id=ids)
    parsed = Parsed("Matrix Market", edges, nodes, not (right or is_symmetric), decimal=".")
    return replace(parsed, notes=[note] if right else [], is_matrix=is_symmetric)
