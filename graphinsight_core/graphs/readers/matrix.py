"""The edges of an adjacency matrix."""

from collections.abc import Sequence

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.grid import Grid, Row, width
from graphinsight_core.graphs.readers.matrix_layout import NO_EDGE, Matrix
from graphinsight_core.graphs.readers.numerals import parse_numbers
from graphinsight_core.graphs.readers.reading import Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, check_count, listed, quoted

Entries = dict[tuple[int, int], float]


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
    pairs = sorted(entries)
    weights = [] if binary else [format_number(entries[pair]) for pair in pairs]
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
        check_count(len(texts), 2 * MAX_EDGES, "entries that are not zero")
    blanks = [text for text in texts if text.strip().casefold() in NO_EDGE]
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
        check_count(len(entries), 2 * MAX_EDGES, "entries that are not zero")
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
