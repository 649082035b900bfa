"""Finding where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from graphinsight_core.graphs.readers.grid import (
    SAMPLE,
    Grid,
    Row,
    column,
    filled,
    usual_width,
    width,
)
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.vocabulary import find_ends, plain, words

_DEEPEST_HEADER = 30
_WIDEST_HEADER = 300
_FEWEST_ROWS_TO_JUDGE = 4
_ROWS_COMPARED = 20_000
_COLUMN_WORDS = {"source", "target", "weight", "id", "label", "name", "from", "to", "relation"}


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
    linked = {cell.strip() for place in places for cell in column(below, place)}
    if any(len(filled(r)) == len(filled(row)) and linked.intersection(filled(r)) for r in above):
        return False
    if ends.one_way:
        return True
    stem = words(ends.source)[:-1]
    alike = any(stem and words(node)[:-1] == stem for node in nodes)
    return not alike and (number == 0 or len(filled(above[-1])) < len(filled(row)))


def without_title(grid: Grid) -> Grid:
    """Drop the rows above a table whose header is not known by its names."""
    top = grid.rows[:_DEEPEST_HEADER]
    size = usual_width(grid.rows)
    # A title with a comma in it has two cells, and so has a line such as "Exported,2024".
    fewest = 3 if size > 3 else 2
    start = next(
        (n for n, row in enumerate(top) if len(filled(row)) > 1 and width(row) >= fewest), 0
    )
    if grid.separator == " " and _is_a_phrase(grid, start, size):
        start += 1
    full = next((n for n, row in enumerate(top) if len(filled(row)) == size), 0)
    if full > start and _text_over_numbers(top[full], grid.rows[full + 1 : SAMPLE], every=True):
        start = full
    if start == 1 and filled(top[0]) == [str(len(grid.rows) - 1)]:
        return replace(grid.without([0], "the count of rows"), counted=True)
    return grid.without(range(start), "a title")


def _is_a_phrase(grid: Grid, number: int, size: int) -> bool:
    """Between spaces, the words of a title look like cells."""
    if len(grid.rows) < number + 3 or (
        names_ends(grid.rows[number]) and len(grid.rows[number]) == size
    ):
        return False
    row, below = grid.rows[number], grid.rows[number + 1 : SAMPLE]
    line, second, third = grid.lines[number : number + 3]
    set_apart = second - line > third - second or len(row) > size
    nodes = {*column(below, 0), *column(below, 1)}
    return set_apart and nodes.isdisjoint(row[:2]) and not all(map(is_number, row[2:] or row))


def starts_with_header(grid: Grid) -> tuple[bool, bool]:
    """Whether the first row names the columns, and whether that is certain."""
    first, body = [cell.strip() for cell in grid.rows[0]], grid.rows[1:_ROWS_COMPARED]
    if not body:
        return not _COLUMN_WORDS.isdisjoint(map(plain, first)), True
    if not first[0] and any(column(body[:SAMPLE], 0)):
        return True, True
    nodes = Counter(map(str.strip, column(body, 0) + column(body, 1)))
    if any(cell in nodes for cell in first[:2]):
        return False, not names_ends(first)
    if _text_over_numbers(first, body[:SAMPLE]):
        return True, True
    thirds = {*map(str.strip, column(body, 2))}
    if len(first) == 3 and not is_number(first[2]) and {first[0], first[2]} & {*thirds, *nodes}:
        return False, True  # a triple, whose ends are first and last
    # pandas numbers the columns of a frame that has no names.
    if first == [str(n) for n in range(len(first))] and not mostly_numbers(list(nodes)):
        return True, False
    if any(map(is_number, first[:_WIDEST_HEADER])):
        return False, True
    if not _COLUMN_WORDS.isdisjoint(map(plain, first)):
        return True, False
    # Left in, a header is an edge that touches no other. Few graphs have exactly one such.
    alone = any(all(nodes[cell.strip()] == 1 for cell in row[:2]) for row in body)
    unlike = set(map(_style, first[:2])).isdisjoint(map(_style, nodes))
    return len(body) >= _FEWEST_ROWS_TO_JUDGE and (unlike or not alone), False


def _style(name: str) -> tuple[bool, bool, bool]:
    return name.islower(), name.isupper(), any(map(str.isdigit, name))


def _text_over_numbers(row: Row, below: Sequence[Row], *, every: bool = False) -> bool:
    numeric = [
        cell.strip()
        for place, cell in enumerate(row[:20])
        if mostly_numbers(column(below[:20], place))
    ]
    texts = [bool(re.search(r"[^\W\d]", cell)) and not is_number(cell) for cell in numeric]
    return bool(texts) and all(texts) and not (every and any(map(is_number, row[:20])))
