"""Rows of cells, from text or a worksheet; where a table starts in them, and its header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.vocabulary import known_ends, plain, words

Row = list[str]
SAMPLE = 100  # how many rows are looked at to tell a table's layout
_DEEPEST_HEADER = 30
_WIDEST_HEADER = 300
_FEWEST_ROWS_TO_JUDGE = 4
_ROWS_COMPARED = 20_000
# A header has a column named for a role, or two named for kinds of thing.
_ROLES = "source|target|weight|id|label|name|from|to|relation|type|description|subject|predicate"
_THINGS = "node|entity|person|friend|user|item|actor|movie|author|employee|manager|city|country"
_HEADER = re.compile(rf"(?i)(^|[,_])({_ROLES})(,|$)|^({_THINGS}),({_THINGS})(,|$)")


@dataclass(frozen=True)
class Grid:
    format: str
    rows: Sequence[Row]  # none is empty
    lines: Sequence[int]  # each row's number in the file
    separator: str = ""  # "" for a worksheet, and " " for any run of spaces and tabs
    comments: Sequence[str] = ()
    notes: tuple[str, ...] = ()

    @property
    def likely_decimal(self) -> str | None:
        return {",": ".", ";": ","}.get(self.separator)

    @property
    def usual_width(self) -> int:
        counts = Counter(map(width, self.rows[:SAMPLE]))
        return max(counts, key=lambda size: (counts[size], size), default=0)

    def place(self, row: int) -> str:
        return f"{'line' if self.separator else 'row'} {self.lines[row]}"

    def column(self, index: int) -> list[str]:
        return column(self.rows, index)

    def after(self, count: int) -> "Grid":
        return replace(self, rows=self.rows[count:], lines=self.lines[count:])

    def without(self, unwanted: Sequence[int], what: str) -> "Grid":
        """Drop some rows, and say so."""
        if not unwanted:
            return self
        kept = sorted({*range(len(self.rows))} - {*unwanted})
        more = f" and {len(unwanted) - 1:,} more" if unwanted[1:] else ""
        grid = self.noting(f"Left out as {what}: {self.place(unwanted[0])}{more}.")
        return replace(grid, rows=[self.rows[n] for n in kept], lines=[self.lines[n] for n in kept])

    def noting(self, *notes: str) -> "Grid":
        return replace(self, notes=(*self.notes, *notes))


def column(rows: Sequence[Row], index: int) -> list[str]:
    if min(map(len, rows), default=0) > index:  # as is usual, and twice as fast
        return [row[index] for row in rows]
    return [row[index] if index < len(row) else "" for row in rows]


def counts_up(cells: Row) -> bool:
    """Whether these are row or column numbers, from 0 or from 1."""
    numbers = [str(number) for number in range(len(cells) + 1)]
    return cells in (numbers[:-1], numbers[1:])


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def width(row: Row) -> int:
    """The row's length without its trailing empty cells."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def names_ends(row: Row) -> bool:
    return bool(known_ends(tuple(filled(row[:_WIDEST_HEADER]))))


def named_header(grid: Grid) -> int | None:
    """The number of the row that names a source and a target column, if there is one."""
    top = enumerate(grid.rows[:_DEEPEST_HEADER])
    return next((n for n, row in top if names_ends(row) and _is_not_an_edge(grid, n)), None)


def _is_not_an_edge(grid: Grid, number: int) -> bool:
    """Nodes too can be called "start" and "end", or "node1" and "node2"."""
    row = [cell.strip() for cell in grid.rows[number][:_WIDEST_HEADER]]
    ends = known_ends(tuple(filled(row)))[0]
    places = row.index(ends.source), row.index(ends.target)
    above, below = grid.rows[:number], grid.rows[number + 1 : number + SAMPLE]
    size = grid.after(number + 1).usual_width
    is_a_phrase = grid.separator == " " and below and not size - 1 <= len(row) <= size
    if is_a_phrase or any(map(is_number, row[max(places) + 1 : 3])):
        return False
    is_usual = {plain(ends.source), plain(ends.target)} in ({"source", "target"}, {"from", "to"})
    if (is_usual and not above) or _text_over_numbers(row, below):
        return True
    others = [other for other in (*above, *below) if filled(other) != filled(row)]
    nodes = {cell.strip() for place in places for cell in column(others, place)}
    linked = {cell.strip() for place in places for cell in column(below, place)}
    as_wide = [filled(other) for other in above if len(filled(other)) >= len(filled(row))]
    if not (nodes.isdisjoint(ends[:2]) and all(map(linked.isdisjoint, as_wide))):
        return False
    stem = words(ends.source)[:-1]
    are_alike = any(stem and words(node)[:-1] == stem for node in nodes)
    return ends.one_way or not (are_alike or as_wide)


def without_title(grid: Grid) -> Grid:
    """Drop the rows above a table whose header is not known by its names."""
    top, size = grid.rows[:_DEEPEST_HEADER], grid.usual_width
    # A title with a comma in it has two cells, and so has a line such as "Exported,2024".
    wide = (n for n, row in enumerate(top) if filled(row)[1:] and (size < 4 or width(row) > 2))
    start = next(wide, 0)
    if grid.separator == " " and _is_a_phrase(grid, start, size):
        start += 1
    full = next((n for n, row in enumerate(top) if len(filled(row)) == size), 0)
    if _text_over_numbers(top[full], grid.rows[full + 1 : SAMPLE]):
        start = start if any(map(is_number, top[full][:20])) else max(start, full)
    return grid.without(range(start), "a title or a count")


def _is_a_phrase(grid: Grid, number: int, size: int) -> bool:
    """Between spaces, the words of a title look like cells."""
    row, below = grid.rows[number], grid.rows[number + 1 : SAMPLE]
    if len(below) < 2 or (names_ends(row) and len(row) == size):
        return False
    line, second, third = grid.lines[number : number + 3]
    set_apart = second - line > third - second or len(row) > size
    nodes = {*column(below, 0), *column(below, 1)}
    return set_apart and nodes.isdisjoint(row[:2]) and not all(map(is_number, row[2:] or row))


def starts_with_header(grid: Grid) -> bool | None:
    """Whether a first row of unknown names is a header. None if it may as well be an edge."""
    first, body = [cell.strip() for cell in grid.rows[0]], grid.rows[1:_ROWS_COMPARED]
    if not first[0] and any(column(body[:SAMPLE], 0)):
        return True
    nodes = Counter(map(str.strip, column(body, 0) + column(body, 1)))
    if any(cell in nodes for cell in first[:2]):
        return False
    if _text_over_numbers(first, body):
        return True
    later = {*map(str.strip, column(body, 2)), *nodes}
    if len(first) == 3 and not is_number(first[2]) and not later.isdisjoint(first[::2]):
        return False  # a triple, whose ends are first and last
    if first == [str(n) for n in range(len(first))] and body and not mostly_numbers([*nodes]):
        return True  # pandas numbers the columns of a frame that has no names
    if any(map(is_number, first[:_WIDEST_HEADER])):
        return False
    if _HEADER.search(",".join(first)):
        return True
    if len(body) < _FEWEST_ROWS_TO_JUDGE:
        return False
    if {*map(_style, first[:2])}.isdisjoint(map(_style, nodes)):
        return True
    # Taken for an edge, the row would touch no other. That is no sign if other rows do not either.
    return False if any(all(nodes[cell.strip()] == 1 for cell in row[:2]) for row in body) else None


def _style(name: str) -> tuple[bool, bool, bool]:
    return name.islower(), name.isupper(), any(map(str.isdigit, name))


def _text_over_numbers(row: Row, below: Sequence[Row]) -> bool:
    tops = [cell for n, cell in enumerate(row[:20]) if mostly_numbers(column(below[:20], n))]
    return bool(tops) and all(re.search(r"[^\W\d]", top) and not is_number(top) for top in tops)
