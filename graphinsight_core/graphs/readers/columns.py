"""Choosing the columns of an edge's ends and direction: by name, else by place and content."""

import re

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, Row, column, counts_up
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.reading import ColumnError, Columns, ReadOptions
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import Ends, direction_of, is_weight_name, plain

_INDEX_NAME = re.compile(r"|unnamed\d*|index|id|edgeid|row|no")
_ARROWS = {"->": True, "-->": True, "→": True, "=>": True, "--": False, "-": False, "<->": False}
# Source, target, weight and time. A wider table of numbers is something else.
_WIDEST_OF_NUMBERS = 4
_ROWS_COMPARED = 5000
_COLUMNS_COMPARED = 50


def named_column(wanted: str, names: tuple[str, ...]) -> str:
    matches = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if not matches:
        choice = f"choose from {listed(names)}" if names else "the file has none"
        raise ColumnError(f"There is no column or attribute {quoted(wanted)}: {choice}.", names)
    return wanted if wanted in matches else matches[0]


def choose_ends(names: tuple[str, ...], found: Ends | None, options: ReadOptions) -> Ends:
    """The user's choice, completed from what was found."""
    source, target = (
        None if wanted is None else named_column(wanted, names)
        for wanted in (options.source, options.target)
    )
    if found:
        source = source or (found.target if target == found.source else found.source)
        target = target or (found.source if source == found.target else found.target)
    if source is None or target is None:
        raise ColumnError(
            f"It is not clear which of {listed(names)} hold the ends of the edges: "
            "choose the source and target columns.",
            names,
        )
    if source == target:
        raise ColumnError(f"{quoted(source)} cannot be both the source and the target.", names)
    return Ends(source, target, bool(found and found.one_way and {source, target} <= set(found)))


def likely_direction(ends: Ends) -> tuple[bool, str] | None:
    reason = f"edges go from {quoted(ends.source)} to {quoted(ends.target)}"
    return (True, reason) if ends.one_way else None


def edge_directions(columns: Columns) -> list[bool | None]:
    """Read Gephi's Type column, or a true-or-false column named "directed"."""
    for name in columns.names:
        if plain(name) not in {"type", "direction", "directed"}:
            continue
        cells = columns.cells(name)
        meanings = {cell: direction_of(cell) for cell in dict.fromkeys(cells)}
        # A Type column may as well hold "friend" and "mutual", or 0 and 1.
        if plain(name) != "directed" and {"directed", "undirected"}.isdisjoint(
            map(plain, meanings)
        ):
            continue
        for cell, meaning in meanings.items():
            if meaning is None and cell.strip():
                raise InputError(
                    f"{quoted(cell)} ({columns.place(cells.index(cell))}) is neither Directed "
                    f"nor Undirected: correct it, or choose the direction."
                )
        return [meanings[cell] for cell in cells]
    return []


def ends_by_position(names: tuple[str, ...], header: Row | None, body: Grid) -> Ends | None:
    rows = body.rows[:_ROWS_COMPARED]
    cells = {
        name: [cell.strip() for cell in column(rows, place)]
        for place, name in enumerate(names[:_COLUMNS_COMPARED])
    }
    used = [name for name in cells if any(cells[name])]
    if header is not None:
        if len(used) > 2 and _is_index(header[names.index(used[0])], [cells[n] for n in used]):
            used = used[1:]
        if _cannot_be_ends(used[:2]):
            return None
    if len(used) <= 2:
        return Ends(used[0], used[1]) if len(used) == 2 else None
    first, second, third = (cells[name] for name in used[:3])
    if len(used) > _WIDEST_OF_NUMBERS and (header is None or mostly_numbers(second)):
        return None
    if header is None and len(used) > 3 and len(first) > 4 and counts_up(first):
        return None
    if set(second) <= _ARROWS.keys():
        return Ends(used[0], used[2], one_way=all(map(_ARROWS.get, second)))
    if not set(first).isdisjoint(second):
        return Ends(used[0], used[1])
    # Triples, and Cytoscape's SIF, put the kind of edge between its ends.
    if len(used) == 3 and not mostly_numbers(second) and not set(first).isdisjoint(third):
        return Ends(used[0], used[2])
    has_amount = mostly_numbers(third) and len(used) <= _WIDEST_OF_NUMBERS
    return Ends(used[0], used[1]) if has_amount else None


def _is_index(title: str, columns: list[Row]) -> bool:
    """In "id, parent, name" the id is a node; in "id, buyer, seller" it numbers the rows."""
    first, second, third = map(set, columns[:3])
    names_nodes = plain(title) == "id" and first & second and not second & third
    return bool(_INDEX_NAME.fullmatch(plain(title))) and not names_nodes


def _cannot_be_ends(names: list[str]) -> bool:
    """A table of nodes, or one that has lost a column."""
    plain_names = [plain(name) for name in names]
    return (
        "label" in plain_names or plain_names == ["id", "name"] or any(map(is_weight_name, names))
    )
