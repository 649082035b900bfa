"""Finding where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, column, filled, usual_width
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.vocabulary import find_ends, plain, words

_DEEPEST_HEADER = 30
_WIDEST_HEADER = 300
_FEWEST_ROWS_TO_JUDGE = 4
_COLUMN_WORDS = {"source", "target", "weight", "id", "label", "name", "from", "to"}


def names_ends(row: Row) -> bool:
    names = filled(row[:_WIDEST_HEADER])
    return len(names) > 1 and find_ends(names) is not None


def named_header(grid: Grid) -> int | None:
    """The row that names a source and a target column, if there is one."""
    top = grid.rows[:_DEEPEST_HEADER]
    for number, row in enumerate(top):
        if names_ends(row) and _is_not_an_edge(grid, number):
            return number
    return None


def _is_not_an_edge(grid: Grid, number: int) -> bool:
    """Nodes too can be called "start" and "end", or "node1" and "node2"."""
    row = [cell.strip() for cell in grid.rows[number][:_WIDEST_HEADER]]
    ends = find_ends(filled(row))
    assert ends is not None
    places = row.index(ends.source), row.index(ends.target)
    above, below = grid.rows[:number], grid.rows[number + 1 : number + SAMPLE]
    size = usual_width(below)
    if grid.separator == " " and below and not size - 1 <= len(row) <= size:
        return False
    if any(is_number(cell) for cell in row[max(places) + 1 : 3]):
        return False
    if number == 0 and (plain(ends.source), plain(ends.target)) in {
        ("source", "target"),
        ("from", "to"),
    }:
        return True
    if _text_over_numbers(row, below):
        return True
    nodes = {
        cell.strip()
        for place in places
        for cell in column([r for r in (*above, *below) if filled(r) != filled(row)], place)
    }
    if ends.source in nodes or ends.target in nodes:
        return False
    if ends.one_way:
        return True
    stem = words(ends.source)[:-1]
    alike = any(stem and words(node)[:-1] == stem for node in nodes)
    return not alike and (number == 0 or len(filled(above[-1])) < len(filled(row)))


def without_title(grid: Grid) -> Grid:
    """Drop the rows above a table whose header is not known by its names."""
    top = grid.rows[:_DEEPEST_HEADER]
    start = next((n for n, row in enumerate(top) if len(filled(row)) > 1), 0)
    size = usual_width(grid.rows)
    full = next((n for n, row in enumerate(top) if size - 1 <= len(row) <= size + 1), 0)
    full = next((n for n, row in enumerate(top) if len(filled(row)) == size), full)
    if full > start and _text_over_numbers(top[full], grid.rows[full + 1 : SAMPLE], every=True):
        start = full
    return grid.without(range(start), "a title")


def starts_with_header(grid: Grid) -> tuple[bool, bool]:
    """Whether the first row names the columns, and whether that is certain."""
    first, body = [cell.strip() for cell in grid.rows[0]], grid.rows[1:]
    if not body:
        return not _COLUMN_WORDS.isdisjoint(map(plain, first)), True
    if not first[0] and any(column(body[:SAMPLE], 0)):
        return True, True
    nodes = Counter(map(str.strip, column(body, 0) + column(body, 1)))
    if any(cell in nodes for cell in first[:2]):
        return False, True
    if _text_over_numbers(first, body[:SAMPLE]):
        return True, True
    # pandas numbers the columns of a frame that has no names.
    if first == [str(n) for n in range(len(first))] and not mostly_numbers(list(nodes)):
        return True, False
    if any(map(is_number, first[:_WIDEST_HEADER])):
        return False, True
    if not _COLUMN_WORDS.isdisjoint(map(plain, first)):
        return True, False
    # Left in, a header is an edge that touches no other. Few graphs have exactly one such.
    alone = any(all(nodes[cell.strip()] == 1 for cell in row[:2]) for row in body)
    return len(body) >= _FEWEST_ROWS_TO_JUDGE and not alone, False


def _text_over_numbers(row: Row, below: Sequence[Row], *, every: bool = False) -> bool:
    numeric = [
        cell.strip()
        for place, cell in enumerate(row[:20])
        if mostly_numbers(column(below[:20], place))
    ]
    texts = [bool(re.search(r"[^\W\d]", cell)) and not is_number(cell) for cell in numeric]
    return bool(texts) and all(texts) and not (every and any(map(is_number, row[:20])))
