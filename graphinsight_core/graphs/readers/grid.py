"""Rows of cells, from delimited text or a worksheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

Row = list[str]

# How many rows are looked at to tell a table's layout.
SAMPLE = 100


@dataclass(frozen=True)
class Grid:
    format: str
    # No row is empty, and `lines` has each one's number in the file.
    rows: Sequence[Row]
    lines: Sequence[int]
    # "" for a worksheet, and " " for any run of spaces and tabs.
    separator: str = ""
    comments: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    counted: bool = False  # a line above the rows held their number, and nothing else

    @property
    def unit(self) -> str:
        return "line" if self.separator else "row"

    @property
    def likely_decimal(self) -> str | None:
        return {",": ".", ";": ","}.get(self.separator)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def column(self, index: int) -> list[str]:
        return column(self.rows, index)

    def after(self, count: int) -> "Grid":
        return replace(self, rows=self.rows[count:], lines=self.lines[count:])

    def without(self, unwanted: Sequence[int], what: str) -> "Grid":
        """Drop some rows, and say so."""
        if not unwanted:
            return self
        dropped = set(unwanted)
        kept = [row for row in range(len(self.rows)) if row not in dropped]
        more = f" and {len(unwanted) - 1:,} more" if len(unwanted) > 1 else ""
        return replace(
            self.noting(f"Skipped as {what}: {self.place(unwanted[0])}{more}."),
            rows=[self.rows[row] for row in kept],
            lines=[self.lines[row] for row in kept],
        )

    def noting(self, note: str) -> "Grid":
        return replace(self, notes=(*self.notes, note))


def column(rows: Sequence[Row], index: int) -> list[str]:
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


def usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(width, rows[:SAMPLE]))
    return max(counts, key=lambda size: (counts[size], size), default=0)
