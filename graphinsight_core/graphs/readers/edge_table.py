"""Tables with one edge a row."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.columns import choose_ends, edge_directions, likely_direction
from graphinsight_core.graphs.readers.comments import apply_comments
from graphinsight_core.graphs.readers.draft import Columns, Draft
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, filled, usual_width, width
from graphinsight_core.graphs.readers.names import make_unique, tidy
from graphinsight_core.graphs.readers.numerals import is_number, mostly_numbers
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.vocabulary import (
    Ends,
    find_ends,
    is_weight_name,
    plain,
    weight_names,
)
from graphinsight_core.graphs.readers.wording import counted, quoted

_INDEX_NAME = re.compile(r"|unnamed\d*|index|id|edgeid|row|no")
_TOTAL = re.compile(r"(grand|sub)?(totals?|sum|summe|gesamt)")
_UNIX_TIMES = range(600_000_000, 2_200_000_000)
# Source, target, weight and time.
_WIDEST_BARE_TABLE = 4


def read_edge_table(grid: Grid, has_header: bool, options: ReadOptions) -> Draft:
    header, body = _split_header(grid) if has_header else (None, _without_size_line(grid))
    if not body.rows:
        raise InputError(f"The table has a header ({grid.place(0)}) but no edges below it.")
    body = _without_total(body)
    size = _check_widths(body, header)
    titles = header or [""] * size
    names = tuple(make_unique([tidy(t) or f"column {n}" for n, t in enumerate(titles, 1)])[0])
    columns = Columns(names, lambda name: body.column(names.index(name)), body.place)
    named = find_ends([n for n, title in zip(names, titles, strict=True) if title.strip()][:300])
    ends = choose_ends(names, named or _ends_by_position(columns, header, body), options)
    notes = list(body.notes)
    if not named and not (options.source and options.target):
        notes.append(f"{quoted(ends.source)} and {quoted(ends.target)} were taken as the ends.")
    others = [name for name in names if name not in ends]
    draft = Draft(
        f"{grid.format} edge table",
        columns.cells(ends.source),
        columns.cells(ends.target),
        columns,
        edge_directed=_directions(columns, others, options),
        likely_directed=likely_direction(ends),
        source=ends.source,
        target=ends.target,
        weight_candidates=weight_names(others, in_table=True) or _third_column(titles, names, ends),
        likely_decimal=grid.likely_decimal,
        notes=notes,
    )
    return apply_comments(_without_times(draft, options), grid.comments)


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
    sample = body.rows[:SAMPLE]
    numbered = len({row[0] for row in sample if row[0].isdecimal()}) == len(sample)
    # R writes row numbers with no heading. Between commas, one cell more is likelier a slip.
    if grid.separator != "," and numbered and {width(row) for row in sample} == {len(header) + 1}:
        return ["", *header], body.noting("The first column was taken to hold row numbers.")
    return first if len(first) <= max(map(len, sample), default=0) else header, body


def _without_size_line(grid: Grid) -> Grid:
    """Course exercises open with the counts of nodes and edges."""
    first = filled(grid.rows[0])
    counts = len(first) == 2 and first[0].isdecimal() and first[1] == str(len(grid.rows) - 1)
    if counts and usual_width(grid.rows[1:]) == 3:
        return grid.without([0], "the counts of nodes and edges")
    return grid


def _without_total(body: Grid) -> Grid:
    last = body.rows[-1]
    texts = [cell for cell in filled(last) if not is_number(cell)]
    has_gap = len(filled(last)) < len(filled(body.rows[0]))
    if has_gap and len(texts) == 1 and _TOTAL.fullmatch(plain(texts[0])):
        return body.without([len(body.rows) - 1], "a total")
    return body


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


def _ends_by_position(columns: Columns, header: Row | None, body: Grid) -> Ends | None:
    if header is None:
        names = [n for i, n in enumerate(columns.names[:50]) if _is_used(body, i)]
        if not 2 <= len(names) <= _WIDEST_BARE_TABLE:
            return None
    else:
        used = [i for i in range(min(len(header), 50)) if header[i].strip() or _is_used(body, i)]
        if len(used) > 2 and _INDEX_NAME.fullmatch(plain(header[used[0]])):
            used = used[1:]
        names = [columns.names[i] for i in used]
        lists_nodes = "label" in map(plain, header[:2]) or plain("".join(header[:2])) == "idname"
        if len(names) < 2 or lists_nodes or any(map(is_weight_name, names[:2])):
            return None
    if len(names) == 2:
        return Ends(names[0], names[1])
    first, second, third = (set(columns.cells(name)) for name in names[:3])
    if first & second:
        return Ends(names[0], names[1])
    if mostly_numbers(columns.cells(names[2])) and len(names) <= _WIDEST_BARE_TABLE:
        interaction = len(second) < len(third) and not mostly_numbers(list(second))
        if not (interaction and mostly_numbers(list(first)) and first & third):
            return Ends(names[0], names[1])
    # Triples, and Cytoscape's SIF, put the kind of edge between its ends.
    return Ends(names[0], names[2]) if first & third and len(names) == 3 else None


def _is_used(body: Grid, index: int) -> bool:
    return any(index < len(row) and row[index].strip() for row in body.rows[:SAMPLE])


def _third_column(titles: Row, names: Sequence[str], ends: Ends) -> list[str]:
    """In a table without real column names, the weight follows the ends."""
    after = names.index(ends.target) + 1
    unnamed = after < len(names) and re.fullmatch(r"[vx]?\d?", plain(titles[after]))
    return [names[after]] if unnamed and names[after] not in ends else []


def _without_times(draft: Draft, options: ReadOptions) -> Draft:
    """Temporal edge lists have a Unix time where others have a weight."""
    candidate = next(iter(draft.weight_candidates or ()), "")
    if not candidate.startswith("column ") or options.weight:
        return draft
    cells = draft.columns.cells(candidate)
    if not all(len(c) <= 10 and c.isdecimal() and int(c) in _UNIX_TIMES for c in cells):
        return draft
    note = f"{quoted(candidate)} looks like Unix times, so it was not taken as the weight."
    return replace(draft, weight_candidates=(), notes=[*draft.notes, note])
