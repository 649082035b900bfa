"""Matrix Market. SciPy's reader loses the order of the entries and the line of a fault."""

from collections.abc import Iterator
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.numerals import parse_number
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, MAX_NODES, check_count

Rows = Iterator[tuple[int, list[str]]]


class _Entry(NamedTuple):
    row: int
    column: int
    value: str
    line: int


def read_matrix_market(text: str, options: ReadOptions) -> Draft:
    check_count(text.count("\n"), 4 * MAX_EDGES, "lines")
    banner = text.lstrip()[:200].split("\n")[0].lower().split()
    if not {"complex", "hermitian"}.isdisjoint(banner):
        raise InputError("The matrix holds complex numbers (line 1), which cannot be weights.")
    skew = "skew-symmetric" in banner
    symmetric, dense = "symmetric" in banner, "array" in banner
    split = enumerate(map(str.split, text.split("\n")), 1)
    rows = ((line, cells) for line, cells in split if cells and cells[0][0] != "%")
    height, width, count = _sizes(rows, dense)
    if dense:
        entries = _dense_entries(rows, height, width, 1 if skew else 0 if symmetric else None)
    else:
        entries = _listed_entries(rows, height, width, count)
    if skew or (symmetric and options.directed):
        entries = [twin for entry in entries for twin in _with_mirror(entry, skew)]
    left, right = ("", "") if height == width else ("L", "R")
    ids = [f"{left}{n}" for n in range(1, height + 1)]
    ids += [f"{right}{n}" for n in range(1, width + 1) if right]
    note = "The matrix is not square, so its rows (L) and columns (R) are two kinds of node."
    return Draft(
        "Matrix Market",
        [f"{left}{entry.row}" for entry in entries],
        [f"{right}{entry.column}" for entry in entries],
        Columns.from_weights(
            [] if "pattern" in banner else [entry.value for entry in entries],
            lambda edge: f"line {entries[edge].line}",
        ),
        nodes=[(node, "") for node in ids],
        directed=height == width and not symmetric,
        decimal=".",
        notes=[note] if right else [],
    )


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 30 else -1


def _sizes(rows: Rows, dense: bool) -> tuple[int, int, int]:
    line, cells = next(rows, (1, []))
    sizes = [_whole(cell) for cell in cells]
    if len(sizes) != (2 if dense else 3) or min(sizes) < 0:
        raise InputError(f"The matrix's size is missing or malformed in line {line}.")
    height, width, count = (*sizes, 0)[:3]
    check_count(height if height == width else height + width, MAX_NODES, "nodes by its own count")
    check_count(count, MAX_EDGES, "edges by its own count")
    return height, width, count


def _listed_entries(rows: Rows, height: int, width: int, count: int) -> list[_Entry]:
    entries: list[_Entry] = []
    for line, cells in rows:
        row, column, value = (*cells, "", "")[:3]
        entry = _Entry(_whole(row), _whole(column), value, line)
        if not (1 <= entry.row <= height and 1 <= entry.column <= width):
            raise InputError(
                f"The entry in line {line} does not name a row from 1 to {height:,} "
                f"and a column from 1 to {width:,}."
            )
        if len(entries) == count:
            raise InputError(f"The matrix declares {count:,} entries, but has more (line {line}).")
        entries.append(entry)
    if len(entries) < count:
        raise InputError(f"The matrix declares {count:,} entries, but ends after {len(entries):,}.")
    return entries


def _dense_entries(rows: Rows, height: int, width: int, below: int | None) -> list[_Entry]:
    """Values run down the columns; a symmetric matrix's start `below` its diagonal."""
    places = (
        (row, column)
        for column in range(1, width + 1)
        for row in range(1 if below is None else column + below, height + 1)
    )
    values = ((line, cell) for line, cells in rows for cell in cells)
    is_zero: dict[str, bool] = {}
    entries = []
    for row, column in places:
        line, value = next(values, (0, ""))
        if not value:
            raise InputError(f"The matrix ends before its {height:,} × {width:,} values do.")
        if value not in is_zero:
            is_zero[value] = parse_number(value) == 0
        if not is_zero[value]:
            entries.append(_Entry(row, column, value, line))
            check_count(len(entries), MAX_EDGES, "edges")
    if extra := next(values, None):
        raise InputError(f"The matrix has more values than its size allows (line {extra[0]}).")
    return entries


def _with_mirror(entry: _Entry, negate: bool) -> list[_Entry]:
    if entry.row == entry.column:
        return [entry]
    value = entry.value
    if negate and value:
        value = value[1:] if value[0] == "-" else f"-{value.removeprefix('+')}"
    return [entry, _Entry(entry.column, entry.row, value, entry.line)]
