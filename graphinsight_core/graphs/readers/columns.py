"""Choosing the columns that hold an edge's ends and its direction."""

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.draft import Columns
from graphinsight_core.graphs.readers.reading import ColumnError, ReadOptions
from graphinsight_core.graphs.readers.vocabulary import Ends, direction_of, plain
from graphinsight_core.graphs.readers.wording import listed, quoted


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
