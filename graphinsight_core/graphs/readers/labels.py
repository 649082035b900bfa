"""What a graph says beyond its edges' ends: their relations, and its nodes' names and types."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.columns import named_column
from graphinsight_core.graphs.readers.grid import Grid, Row, column, filled
from graphinsight_core.graphs.readers.names import tidy
from graphinsight_core.graphs.readers.numerals import mostly_numbers
from graphinsight_core.graphs.readers.reading import ColumnError, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import quoted
from graphinsight_core.graphs.readers.vocabulary import (
    direction_of,
    label_names,
    plain,
    relation_names,
    type_names,
)
from graphinsight_core.graphs.summary import counted

_ROWS_COMPARED = 5000


class Relations(NamedTuple):
    column: str | None = None
    values: Sequence[str | None] = ()
    one_way: bool = False  # they are a knowledge graph's, rather than kinds of tie
    notes: Sequence[str] = ()


def read_relations(draft: Draft, options: ReadOptions) -> Relations:
    if not options.related:
        return Relations()
    names = draft.columns.names
    taken = (draft.source, draft.target, options.weight and named_column(options.weight, names))
    if options.relation:
        if (chosen := named_column(options.relation, names)) in taken:
            raise ColumnError(f"{quoted(chosen)} cannot hold the relations as well.", names)
        return _read(draft, chosen, one_way=True)
    for name in [*relation_names(names), *filter(None, [draft.relation])]:
        if name not in taken and _are_relations(name, cells := draft.columns.cells(name)):
            # SIF's codes, such as pp between two proteins, do not say that edges have a direction.
            is_code = all(len(cell) == 2 and cell.isalpha() for cell in cells[:_ROWS_COMPARED])
            return _read(draft, name, one_way=not is_code)
    for name in [*relation_names(names, or_likely=True), *label_names(names)]:
        if name not in taken and _tells_edges_apart(draft.columns.cells(name)[:_ROWS_COMPARED]):
            if name in label_names(names):  # as often a caption
                return Relations(notes=[f"The text in {quoted(name)} was not taken as relations."])
            found = _read(draft, name, one_way=False)
            return found._replace(
                notes=[f"{quoted(name)} was taken as the relation.", *found.notes]
            )
    return Relations()


def _are_relations(name: str, cells: Sequence[str]) -> bool:
    """Numbers may be relations' ids, but under "pred" or "relationship" they measure something."""
    if not mostly_numbers([*filter(None, cells[:_ROWS_COMPARED])]):
        return any(cells)
    return plain(name) not in ("pred", "relationship") and all(
        map(str.isdecimal, cells[:_ROWS_COMPARED])
    )


def _tells_edges_apart(cells: Sequence[str]) -> bool:
    kinds = [*filter(str.strip, dict.fromkeys(cells))]
    is_direction = all(direction_of(kind) is not None for kind in kinds)
    return len(kinds) > 1 and not (mostly_numbers(kinds) or is_direction)


def _read(draft: Draft, name: str, *, one_way: bool) -> Relations:
    cells = draft.columns.cells(name)
    tidied = {cell: tidy(cell) or None for cell in dict.fromkeys(cells)}
    values, notes = [*map(tidied.__getitem__, cells)], []
    if None in tidied.values():
        first = draft.columns.place(values.index(None))
        notes = [f"There is no relation on {counted(values.count(None), 'edge')} (first: {first})."]
    return Relations(name, values, one_way, notes)


def with_node_table(draft: Draft, titles: Sequence[str], rows: Sequence[Row]) -> Draft:
    """The edges name their nodes by whichever column of this table holds most of their ends."""
    cells = {title: [*map(tidy, column(rows, n))] for n, title in enumerate(titles[:50])}
    ends = {*map(tidy, {*draft.sources, *draft.targets})}
    key = max(cells, key=lambda title: len(ends.intersection(cells[title])))
    if ends.isdisjoint(cells[key]):
        raise InputError("No column of the table of nodes holds the ends of the edges.")
    kinds = [title for title in type_names(cells) if title != key and any(cells[title])]
    # A name tells nodes apart, and a "label" that does not is their type.
    naming = [title for title in label_names(cells) if title not in kinds]
    if len(naming) > 1 and len({*cells[naming[0]]}) < len({*cells[naming[1]]} - {""}):
        kinds.append(naming.pop(0))
    labels = [
        next(filter(None, each), "")
        for each in zip(*(cells[n] for n in [*naming, key]), strict=True)
    ]
    types = [cell.strip(":").replace(":", ", ") for cell in cells[kinds[0]]] if kinds else []
    return replace(
        draft,
        nodes=[node for node in zip(cells[key], labels, strict=True) if any(node)],
        types=dict(zip(cells[key], types, strict=False)),
    )


def with_node_grid(draft: Draft, grid: Grid, whence: str) -> Draft:
    """For a table of nodes that stands beside the table of edges. One that fits none is left."""
    unused = replace(
        draft, notes=[*draft.notes, f"The nodes in {whence} fit no edge, and were not used."]
    )
    if draft.source is None or draft.nodes or not grid.rows:
        return unused
    is_header = (any(map(_names_a_node_column, filled(row))) for row in grid.rows[:30])
    start = next((number for number, found in enumerate(is_header) if found), 0)
    titles, rows = [tidy(cell) for cell in grid.rows[start]], grid.rows[start + 1 :]
    if titles[0].isdecimal() or titles[0] in {*draft.sources, *draft.targets}:  # it has no header
        titles, rows = ["id", "label"] if titles[0].isdecimal() else ["id"], grid.rows
    try:
        draft = with_node_table(draft, titles, rows)
    except InputError:
        return unused
    return replace(draft, notes=[*draft.notes, f"The nodes were read from {whence}."])


def _names_a_node_column(title: str) -> bool:
    return plain(title) in ("id", "nodeid", "node", "key") or bool(label_names([title]))
