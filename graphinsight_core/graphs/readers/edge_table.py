"""Tables with one edge a row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.columns import (
    choose_ends,
    edge_directions,
    ends_by_position,
    likely_direction,
    relation_by_position,
)
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, filled, usual_width, width
from graphinsight_core.graphs.readers.labels import with_node_table
from graphinsight_core.graphs.readers.names import make_unique, tidy
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.reading import ColumnError, Columns, Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_EDGES, MAX_NODES, check_count, quoted
from graphinsight_core.graphs.readers.vocabulary import (
    Ends,
    find_ends,
    is_total,
    plain,
    weight_names,
)
from graphinsight_core.graphs.summary import counted

# The line under the header of a Markdown table.
_RULE = re.compile(r":?-{3,}:?|:-+:?|-+:")
_ROWS_SHOWN = 5
_UNIX_TIMES = range(600_000_000, 2_200_000_000)
_KONECT = re.compile(r"(sym|asym|bip)\b\s*(\w*)")
_KONECT_SIZES = re.compile(r"(\d{1,30})\s+(\d{1,30})\s+\d+\s*")
_SNAP_SIZES = re.compile(r"Nodes:\s*(\d{1,30})\s+Edges:\s*(\d{1,30})", re.IGNORECASE)
_DIRECTION = re.compile(r"\b(un|not |non-)?directed\b(?!\s+by)(\W+(?:false|no)\b)?", re.IGNORECASE)


def read_edge_table(grid: Grid, has_header: bool, options: ReadOptions) -> Draft:
    header, body = _split_header(grid) if has_header else (None, _without_size_line(grid))
    if not body.rows:
        raise InputError(f"The table has a header ({grid.place(0)}) but no edges below it.")
    body = _without_footer(body)
    size = _check_widths(body, header)
    titles = header or [""] * size
    names = tuple(make_unique([tidy(t) or f"column {n}" for n, t in enumerate(titles, 1)])[0])
    named = find_ends([n for n, title in zip(names, titles, strict=True) if title.strip()][:300])
    try:
        ends = choose_ends(names, named or ends_by_position(names, header, body, options), options)
    except ColumnError as error:
        error.rows = [(row + [""] * size)[:size] for row in body.rows[:_ROWS_SHOWN]]
        raise
    body, node_rows = _without_node_rows(body, names, ends)
    columns = Columns(names, cache(lambda name: body.column(names.index(name))), body.place)
    notes = list(body.notes)
    obvious = header is None and ends[:2] == names[:2] and size <= 3
    if not (named or obvious or (options.source and options.target)):
        notes.append(f"{quoted(ends.source)} and {quoted(ends.target)} were taken as the ends.")
    others = [name for name in names if name not in ends]
    draft = Draft(
        f"{grid.format} edge table",
        columns.cells(ends.source),
        columns.cells(ends.target),
        columns,
        edge_directed=_directions(columns, others, options),
        likely_directed=None if _are_conventional(ends) else likely_direction(ends),
        source=ends.source,
        target=ends.target,
        weight_candidates=weight_names(others, in_table=True) or _third_column(titles, names, ends),
        likely_decimal=grid.likely_decimal,
        notes=notes,
        relation=relation_by_position(ends, columns, has_header=has_header),
        lists_both_ways=bool(named and not named.one_way),
    )
    draft = with_node_table(draft, names, node_rows) if node_rows else draft
    return apply_comments(_without_false_weights(draft, options), grid.comments)


def _without_node_rows(body: Grid, names: Sequence[str], ends: Ends) -> tuple[Grid, list[Row]]:
    """Neo4j exports its nodes and its edges as rows of one table."""
    if not {"id", "labels"} <= {*map(plain, names)}:
        return body, []
    sources, targets = (body.column(names.index(end)) for end in ends[:2])
    is_edge = [bool(f"{u}{v}".strip()) for u, v in zip(sources, targets, strict=True)]
    edges = replace(
        body, rows=[*compress(body.rows, is_edge)], lines=[*compress(body.lines, is_edge)]
    )
    return edges, [row for row, kept in zip(body.rows, is_edge, strict=True) if not kept]


def _directions(columns: Columns, others: list[str], options: ReadOptions) -> list[bool | None]:
    try:
        return edge_directions(replace(columns, names=tuple(others)))
    except InputError:
        if options.directed is None:
            raise
        return []


def _split_header(grid: Grid) -> tuple[Row, Grid]:
    first, body = grid.rows[0], grid.after(1)
    header = first[: width(first)]
    # Files that were joined end to end keep their headers.
    body = body.without([n for n, row in enumerate(body.rows) if row == first], "a repeated header")
    if body.rows and all(_RULE.fullmatch(cell) for cell in filled(body.rows[0])):
        body = body.after(1)
    sample = body.rows[:SAMPLE]
    numbered = len({row[0] for row in sample if row[0].isdecimal()}) == len(sample)
    # R writes row numbers with no heading. Between commas, one cell more is likelier a slip.
    if grid.separator != "," and numbered and {width(row) for row in sample} == {len(header) + 1}:
        return ["", *header], body.noting("The first column was taken to hold row numbers.")
    # Cells beyond the last name are a column only if the header has a place for them.
    return first[: max([len(header), *map(width, sample)])], body


def _without_size_line(grid: Grid) -> Grid:
    """Course exercises, and Matrix Market files without their banner, open with their counts."""
    *nodes, edges = first = filled(grid.rows[0])
    counts = edges == str(len(grid.rows) - 1) and len(set(nodes)) == 1 and nodes[0].isdecimal()
    if counts and {len(first), usual_width(grid.rows[1 : SAMPLE + 1])} == {2, 3}:
        return grid.without([0], "the counts of nodes and edges")
    return grid


def _without_footer(body: Grid) -> Grid:
    last = body.rows[-1]
    texts = [cell for cell in filled(last) if not is_number(cell)]
    has_gap = len(filled(last)) < len(filled(body.rows[0]))
    if has_gap and len(texts) == 1 and is_total(texts[0]):
        return body.without([len(body.rows) - 1], "a total")
    count = len(body.rows)
    set_apart = count > 1 and body.lines[-1] - body.lines[-2] > 1
    if not (set_apart and " " in last[0].strip()):
        return body
    if len(last) == 1:
        return body.without([count - 1], "a footnote")
    return body.noting(
        f"{body.place(count - 1).capitalize()} stands apart but was read as an edge."
    )


def _check_widths(body: Grid, header: Row | None) -> int:
    """A cell too many means that a name or number was split, and the rest have shifted."""
    size = usual_width(body.rows) if header is None else len(header)
    lengths = set(map(len, body.rows))
    if header is None and size == 2 and max(lengths) > 2 and _only_adds_weights(body):
        size = 3
    if size < 2:
        raise InputError(
            f"This is not a graph in a known format: {body.place(0)} holds only "
            f"{quoted(' '.join(filled(body.rows[0])))}, where an edge needs two nodes."
        )
    # Between spaces, a missing cell leaves no trace of which one it was.
    fewest = size if body.separator == " " and size > 3 else 0
    if max(lengths) > size or min(lengths) < fewest:
        for number, row in enumerate(body.rows):
            if not fewest <= width(row) <= size and body.separator:
                raise InputError(
                    f"There are {counted(width(row), 'cell')} in {body.place(number)}, where the "
                    f"table has {size}: put quotation marks around any that holds the separator."
                )
    return size


def _only_adds_weights(body: Grid) -> bool:
    return mostly_numbers(list(filter(None, body.column(2))))


def _third_column(titles: Row, names: Sequence[str], ends: Ends) -> list[str]:
    """In a table without real column names, the weight follows the ends."""
    after = names.index(ends.target) + 1
    unnamed = after < len(names) and re.fullmatch(r"[vx]?\d?", plain(titles[after]))
    return [names[after]] if unnamed and names[after] not in ends else []


def _without_false_weights(draft: Draft, options: ReadOptions) -> Draft:
    """Where others have a weight, a temporal edge list has a Unix time, and a wide table an id."""
    candidate = next(iter(draft.weight_candidates or ()), "")
    if not re.fullmatch(r"(column|v|x)\d+", plain(candidate)) or options.weight:
        return draft
    cells = draft.columns.cells(candidate)
    if not all(3 < len(cell) <= 10 and cell.isdecimal() for cell in cells):
        return draft
    is_time = candidate.startswith("column ") and all(int(cell) in _UNIX_TIMES for cell in cells)
    if not (is_time or len(draft.columns.names) > 4):
        return draft
    like = "Unix times" if is_time else "ids"
    note = f"{quoted(candidate)} looks like {like}, so it was not taken as the weight."
    return replace(draft, weight_candidates=(), notes=[*draft.notes, note])


def _are_conventional(ends: Ends) -> bool:
    """networkx and pandas write "source" and "target" above undirected edges too."""
    return "source" in plain(ends.source) and "target" in plain(ends.target)


def apply_comments(draft: Draft, comments: Sequence[str]) -> Draft:
    if konect := next(filter(None, map(_KONECT.match, comments[:1])), None):
        draft = _apply_konect(draft, *konect.groups())
        sizes = next(filter(None, map(_KONECT_SIZES.fullmatch, comments)), None)
        return _compare_sizes(draft, int(sizes[2]), int(sizes[1])) if sizes else draft
    if stated := next(filter(None, map(_DIRECTION.search, comments)), None):
        draft = replace(draft, directed=bool(stated[1]) == bool(stated[2]))
    if sizes := next(filter(None, map(_SNAP_SIZES.search, comments)), None):
        return _compare_sizes(replace(draft, format="SNAP edge list"), int(sizes[1]), int(sizes[2]))
    return draft


def _apply_konect(draft: Draft, structure: str, weights: str) -> Draft:
    draft = replace(draft, format="KONECT edge list", directed=structure == "asym")
    # An unweighted list with times has a third column of ones, only to fill the place.
    if weights in {"unweighted", "positive"} and all(
        set(draft.columns.cells(name)) == {"1"} for name in draft.weight_candidates or ()
    ):
        draft = replace(draft, weight_candidates=())
    if structure != "bip":
        return draft
    note = "The two sides of this bipartite graph are numbered apart, so names start with L or R."
    return replace(
        draft,
        sources=[node and f"L{node}" for node in draft.sources],
        targets=[node and f"R{node}" for node in draft.targets],
        notes=[*draft.notes, note],
    )


def _compare_sizes(draft: Draft, nodes: int, edges: int) -> Draft:
    check_count(nodes, MAX_NODES, "nodes by its own count")
    check_count(edges, MAX_EDGES, "edges by its own count")
    if edges == len(draft.sources):
        return draft
    note = f"A comment counts {edges:,} edges, but the file lists {len(draft.sources):,}."
    return replace(draft, notes=[*draft.notes, note])
