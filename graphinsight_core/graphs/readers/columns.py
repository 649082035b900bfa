"""Choosing the columns of an edge's ends and direction: by name, else by place and content."""

import re

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, Row, column, counts_up
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.reading import ColumnError, Columns, ReadOptions
from graphinsight_core.graphs.readers.refusals import listed, quoted
from graphinsight_core.graphs.readers.vocabulary import (
    DIRECTION_WORDS,
    Ends,
    direction_of,
    is_weight_name,
    plain,
    relation_names,
)

_INDEX_NAME = re.compile(r"|unnamed\d*|index|id|edgeid|row|no")
_ARROWS = {"->": True, "-->": True, "→": True, "=>": True, "--": False, "-": False, "<->": False}
# Source, target, weight and time. A wider table of numbers is something else.
_WIDEST_OF_NUMBERS = 4
_RELATION_LIKE = re.compile(r"[_/][a-z]|[a-z]+_[a-z_]+$")
_ROWS_COMPARED = 5000
_FEWEST_ROWS_TO_DOUBT = 8
_DIRECTION_WORDS = {*DIRECTION_WORDS[True], *DIRECTION_WORDS[False]}
_COLUMNS_COMPARED = 50


def named_column(wanted: str, names: tuple[str, ...]) -> str:
    matches = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if not matches and wanted.isdecimal() and 0 < int(wanted[:6]) <= len(names):
        return names[int(wanted[:6]) - 1]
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
            "choose the source and target columns, and any of relations or weights.",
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
        if plain(name) not in {"type", "direction", "directed"} or relation_names([name]):
            continue
        cells = columns.cells(name)
        meanings = {cell: direction_of(cell) for cell in dict.fromkeys(cells)}
        # A Type column may as well hold "friend" and "mutual", or 0 and 1.
        if plain(name) != "directed" and _DIRECTION_WORDS.isdisjoint(map(plain, meanings)):
            continue
        for cell, meaning in meanings.items():
            if meaning is None and cell.strip():
                raise InputError(
                    f"{quoted(cell)} ({columns.place(cells.index(cell))}) is neither Directed "
                    f"nor Undirected: correct it, or choose the direction."
                )
        return [meanings[cell] for cell in cells]
    return []


def ends_by_position(
    names: tuple[str, ...], header: Row | None, body: Grid, options: ReadOptions
) -> Ends | None:
    """None where the user has to be asked."""
    rows = body.rows[:_ROWS_COMPARED]
    cells = {
        name: [cell.strip() for cell in column(rows, place)]
        for place, name in enumerate(names[:_COLUMNS_COMPARED])
    }
    given = {named_column(each, names) for each in (options.relation, options.weight) if each}
    named = relation_names(names) if len(names) == 3 else []
    used = [name for name in cells if any(cells[name]) and name not in {*given, *named}]
    if header is not None:
        if len(used) > 2 and _is_index(header[names.index(used[0])], [cells[n] for n in used]):
            used = used[1:]
        if _cannot_be_ends(used[:2]):
            return None
    if len(used) <= 2:
        return Ends(used[0], used[1]) if len(used) == 2 else None
    is_settled = given or not (options.weighted and options.related) or header is not None
    if not is_settled and _may_be_otherwise(*(cells[name] for name in used[:3]), body=body):
        return None
    return _ends_among(used, cells, header)


def _ends_among(used: list[str], cells: dict[str, Row], header: Row | None) -> Ends | None:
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
    is_few = header is None and 2 * len({*second}) <= min(len({*first}), len({*third}))
    is_linked = not set(first).isdisjoint(third) or (is_few and not mostly_numbers(third))
    if len(used) == 3 and not mostly_numbers(second) and is_linked:
        return Ends(used[0], used[2])
    has_amount = mostly_numbers(third) and len(used) <= _WIDEST_OF_NUMBERS
    return Ends(used[0], used[1]) if has_amount else None


def _may_be_otherwise(*columns: Row, body: Grid) -> bool:
    """Whether rows that would pass for "u v weight" look as much like something else."""
    first, second, third = columns
    if all(map(_RELATION_LIKE.match, second)) and not any(map(_RELATION_LIKE.match, first)):
        return mostly_numbers(third) and set(first).isdisjoint(third)  # as in "Ann born_in 1990"
    if not all(map(str.isdecimal, first + second + third)):
        return False
    one, two, three = ({int(cell[:18]) for cell in cells} for cells in (first, second, third))
    if body.counted and min(three) == 0 and max(three) < len(three):
        return True  # OpenKE's triples: their count, then "head tail relation", numbered from 0
    if len(first) < _FEWEST_ROWS_TO_DOUBT:
        return False
    is_few = 2 <= len(two) <= min(len(one), len(three)) / 2
    is_triple = is_few and (len(one & three) > len(one & two) + 1 or max(two) < len(two))
    is_timed = min(one) > max(two | three) and 3 * len(two & three) >= len(two | three) > 2
    return is_triple or (is_timed and first == sorted(first, key=lambda cell: (len(cell), cell)))


def relation_by_position(ends: Ends, columns: Columns, *, has_header: bool) -> str | None:
    """Of three columns, the one of words between the ends, or of repeated words after them."""
    others = [name for name in columns.names if name not in ends]
    if len(others) != 1:
        return None
    cells = columns.cells(others[0])[:_ROWS_COMPARED]
    are_words = all(re.match(r"\W*[^\W\d]", cell) for cell in cells)
    if not are_words or {*map(plain, cells)} <= _DIRECTION_WORDS:
        return None
    is_last = others[0] == columns.names[2] and not has_header and len({*cells}) < len(cells)
    is_last = is_last and not any(re.search(r"\d\d", cell) for cell in cells)  # dates
    return others[0] if others[0] == columns.names[1] or is_last else None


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
