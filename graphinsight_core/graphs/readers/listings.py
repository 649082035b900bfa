"""Lines that are no table: a node and its neighbours, SIF, and networkx's edges with attributes."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, column, filled, named_header
from graphinsight_core.graphs.readers.numerals import is_number
from graphinsight_core.graphs.readers.records import Parsed, numbered, records_of
from graphinsight_core.graphs.readers.refusals import check_limit

_ATTRIBUTE = re.compile(r"""(?<=[{ ])'([^']*+)': (?:np\.\w+\()?('[^']*+'|"[^"]*+"|[^,})]*+)""")
_PREPOSITIONS = {"at", "in", "of", "to", "on", "by", "for", "with"}


def as_listing(grid: Grid) -> Parsed | None:
    """None unless the rows plainly are SIF or an adjacency list."""
    rows = [filled(row) for row in grid.rows[:5000]]
    if len(rows) < 3 or max(map(len, rows)) < 3 or named_header(grid) is not None:
        return None
    firsts, lengths = [row[0] for row in rows], {*map(len, rows)}
    seconds, later = [row[1] for row in rows if row[1:]], [cell for row in rows for cell in row[2:]]
    # SIF has lines of several lengths, and between their nodes words that are never nodes.
    top = list(takewhile(lambda row: len(row) != 3, rows))
    below = rows[len(top) :]
    has_title = top and {*map(len, below)} == {3} and {*chain(*top)}.isdisjoint(chain(*below))
    are_words = _PREPOSITIONS.isdisjoint(later) and not any(map(is_number, seconds + later))
    is_sif = len(lengths) > 1 and 2 not in lengths and {*seconds}.isdisjoint(firsts + later)
    if is_sif and are_words and not has_title:
        return listing(grid, has_relation=True)
    # An adjacency list has one line for each node, and most of its other cells are nodes too.
    pairs = {(row[0], cell) for row in rows for cell in row[1:]}
    is_mirrored = all((v, u) in pairs and u != v for u, v in pairs)
    are_nodes = _mostly_in(later, {*firsts, *seconds}) and _mostly_in(seconds, {*firsts, *later})
    # Numbers after the second may be weights, unless the rows have too many lengths for that.
    is_ragged = len(lengths) > (2 if any(map(is_number, later)) else 1) and len(later) > 1
    if len({*firsts}) == len(rows) > 3 and (is_mirrored or (are_nodes and is_ragged)):
        return listing(grid, has_relation=False)
    return None


def _mostly_in(cells: Sequence[str], nodes: set[str]) -> bool:
    return 2 * sum(cell in nodes for cell in cells) > len(cells)


def listing(grid: Grid, *, has_relation: bool) -> Parsed:
    rows = [filled(row) for row in grid.rows]
    check_limit(sum(map(len, rows)) - 2 * len(rows), "edges")
    links = [(row, end) for row in rows for end in row[2 if has_relation else 1 :]]
    sources, targets = [row[0] for row, _ in links], [end for _, end in links]
    relations = [row[1] for row, _ in links] if has_relation else []
    edges = records_of((), numbered("edge"), source=sources, target=targets, relation=relations)
    nodes = records_of((), str, id=list(dict.fromkeys([*column(rows, 0), *targets])))
    name, what = ("SIF", "relation and ") if has_relation else ("Adjacency list", "")
    notes = [*grid.notes, f"Each line was read as a node and then its {what}neighbours."]
    return Parsed(name, edges, nodes, notes=notes, lists_both_ways=not has_relation)


def read_networkx_list(text: str) -> Parsed:
    """Lines such as "a b {'weight': 3}"."""
    pairs, attributes, lines = [], [], []
    for line, row in enumerate(map(str.strip, text.split("\n")), 1):
        if not row or (row.startswith("#") and not row.endswith("}")):
            continue
        brace = row.find("{'") if "{'" in row else len(row) - 2
        ends = row[: brace - 1].split(row[brace - 1]) if brace > 0 and row.endswith("}") else []
        if len(ends) != 2:
            advice = "if names hold spaces, write the list with another delimiter"
            raise InputError(f"There are not just two names in line {line}: {advice}.")
        pairs.append(ends)
        attributes.append({key: text.strip("'\"") for key, text in _ATTRIBUTE.findall(row, brace)})
        lines.append(line)
    columns = {"source": column(pairs, 0), "target": column(pairs, 1)}
    edges = records_of(attributes, lambda row: f"line {lines[row]}", **columns)
    return Parsed("networkx edge list", edges)
