"""What every format's parser gives: records of nodes and of edges, with their fields as text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any

from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.reading import ColumnError
from graphinsight_core.graphs.readers.refusals import check_limit

_ROWS_SHOWN = 5
_NEEDED = ("id", "source", "target")
_BREAK = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff]")
Place = Callable[[int], str]


@dataclass(frozen=True)
class Records:
    """A table that is fetched a field at a time, because most fields are never used."""

    size: int = 0
    fields: tuple[str, ...] = ()
    cells: Callable[[str], Sequence[str]] = lambda _: ()
    place: Place = str  # where a record stands in the file, such as "line 4"
    fixed: Collection[str] = ()  # fields whose role the format settles; each is named after it

    def only(self, rows: Sequence[int]) -> "Records":
        """These records, without the fields that none of them fills."""

        def cells(name: str) -> list[str]:
            return list(map(self.cells(name).__getitem__, rows))

        fields = tuple(name for name in self.fields if any(cells(name)))
        return Records(len(rows), fields, cells, lambda row: self.place(rows[row]))

    def question(self, message: str, *options: str) -> ColumnError:
        firsts = [self.cells(name)[:_ROWS_SHOWN] for name in self.fields]
        return ColumnError(message, options, self.fields, [*map(list, zip(*firsts, strict=True))])

    def unused(self, used: Collection[str]) -> dict[str, int]:
        """The other fields, each with the number of its values."""
        return {name: sum(map(bool, self.cells(name))) for name in self.fields if name not in used}


@dataclass(frozen=True)
class Parsed:
    format: str
    edges: Records
    nodes: Records = field(default_factory=Records)
    directed: bool | None = None  # what the file says of the whole graph
    notes: Sequence[str] = ()
    # For a file that does not say: what its format suggests, and the reason.
    likely_directed: tuple[bool, str] | None = None
    is_table: bool = False  # so the order of its fields may tell their roles
    has_relations: bool = False  # the file calls its edges relationships, triples or the like
    is_matrix: bool = False  # so it is undirected if it has every edge both ways
    lists_both_ways: bool = False  # such files often list an undirected edge from both its ends
    decimal: str | None = None  # the decimal mark, where the format fixes it
    likely_decimal: str | None = None  # the one that goes with a table's separator


def numbered(what: str) -> Place:
    return lambda row: f"{what} number {row + 1}"


def records_of(
    records: Sequence[Mapping[str, Any]], place: Place, **fixed: Sequence[str]
) -> Records:
    """Records with any attributes, and with the cells of each role that the format fixes."""
    fixed = {role: cells for role, cells in fixed.items() if any(cells) or role in _NEEDED}
    found = dict.fromkeys(chain.from_iterable(records))
    keys = {f"data.{key}" if key in fixed else key: key for key in found}
    size = max(map(len, [records, *fixed.values()]))
    check_limit(size * len(keys), "cells")

    @lru_cache(maxsize=16)
    def cells(name: str) -> Sequence[str]:
        return fixed[name] if name in fixed else [as_text(r.get(keys[name])) for r in records]

    return Records(size, (*fixed, *keys), cells, place, tuple(fixed))


def as_text(value: object) -> str:
    """
    >>> [as_text(value) for value in (7.0, None, ["Person", "Actor"], [0, 1])]
    ['7', '', 'Person, Actor', '(0, 1)']
    """
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return format_number(value) if value == value else ""  # pandas writes NaN for nothing
    if isinstance(value, list | tuple):
        inside = ", ".join(map(as_text, value))
        return inside if all(isinstance(item, str) for item in value) else f"({inside})"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def tidy(name: str) -> str:
    """The name as typed, on one line, and with each accent in one piece."""
    if not name.isprintable():
        name = " ".join(filter(None, map(str.strip, _BREAK.split(name))))
    return unicodedata.normalize("NFC", name).strip()


def make_unique(labels: Sequence[str]) -> list[str]:
    """Number the repeats of a label.

    >>> make_unique(["a", "a", "a (2)"])
    ['a', 'a (3)', 'a (2)']
    """
    taken = set(labels)
    if len(taken) == len(labels):
        return list(labels)
    uses: Counter[str] = Counter()
    names = []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label} ({uses[label]})" in taken:
            uses[label] += 1
        names.append(label if uses[label] == 1 else f"{label} ({uses[label]})")
    return names


def tidy_cells(cells: Sequence[str]) -> list[str]:
    """Each distinct text is tidied once, and then shared."""
    tidied = {cell: tidy(cell) for cell in dict.fromkeys(cells)}
    check_limit(max(map(len, tidied), default=0), "characters in one cell")
    return list(map(tidied.__getitem__, cells))
