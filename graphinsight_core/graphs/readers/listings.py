"""Lines that each list a node and then its neighbours; in SIF, with a relation between."""

from collections.abc import Sequence

from graphinsight_core.graphs.readers.grid import Grid, Row, filled
from graphinsight_core.graphs.readers.header import named_header
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.reading import Columns, Draft

_ROWS_COMPARED = 5000


def as_listing(grid: Grid) -> Draft | None:
    """None unless the rows plainly are one, and no table."""
    rows = [filled(row) for row in grid.rows[:_ROWS_COMPARED]]
    if len(rows) < 3 or max(map(len, rows)) < 3 or named_header(grid) is not None:
        return None
    if _is_sif(rows):
        return listing(grid, "SIF", has_relation=True)
    return listing(grid, "Adjacency list", has_relation=False) if _is_adjacency(rows) else None


def _is_sif(rows: Sequence[Row]) -> bool:
    """With one target on every line, it is a table of triples."""
    lengths, relations = {*map(len, rows)}, [row[1] for row in rows if len(row) > 1]
    targets = [cell for row in rows for cell in row[2:]]
    if len(lengths) < 2 or 2 in lengths or any(map(is_number, [*relations, *targets])):
        return False
    has_title = {*map(len, rows[1:])} == {3} and relations[0] not in relations[1:]
    # Words of a name, or of a relation, would seldom be nodes elsewhere.
    nodes = [*(row[0] for row in rows), *targets]
    is_phrase = any(cell in ("at", "in", "of", "to", "on", "by", "for", "with") for cell in targets)
    return (
        not (has_title and len(rows[0]) > 1 and rows[0][0] not in nodes[1:])
        and not is_phrase
        and {*relations}.isdisjoint(nodes)
    )


def _is_adjacency(rows: Sequence[Row]) -> bool:
    firsts, lengths = {row[0] for row in rows}, {*map(len, rows)}
    if len(firsts) < len(rows) or len(rows) < 4:
        return False
    pairs = {(row[0], cell) for row in rows for cell in row[1:]}
    if all((v, u) in pairs and u != v for u, v in pairs):
        return True
    seconds, later = [row[1] for row in rows if row[1:]], [cell for row in rows for cell in row[2:]]
    nodes, others = firsts | {*seconds}, firsts | {*later}
    are_nodes = 2 * sum(cell in nodes for cell in later) > len(later) > 1
    are_nodes = are_nodes and 2 * sum(cell in others for cell in seconds) > len(seconds)
    # Numbers after the second may be weights, unless the rows have too many lengths for that.
    return are_nodes and len(lengths) > (2 if any(map(is_number, later)) else 1)


def listing(grid: Grid, name: str, *, has_relation: bool) -> Draft:
    rows = [filled(row) for row in grid.rows]
    edges = [(n, end) for n, row in enumerate(rows) for end in row[2 if has_relation else 1 :]]
    names = ("relation",) if has_relation else ()
    return Draft(
        name,
        [rows[n][0] for n, _ in edges],
        [end for _, end in edges],
        Columns(names, lambda _: [rows[n][1] for n, _ in edges], lambda e: grid.place(edges[e][0])),
        nodes=[
            (node, "") for node in dict.fromkeys([*(r[0] for r in rows), *(e for _, e in edges)])
        ],
        notes=[
            f"Each line was read as a node and then its {'relation and ' * has_relation}neighbours."
        ],
        lists_both_ways=not has_relation,
    )
