"""Telling an edge table from an adjacency matrix."""

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.delimited import split_text
from graphinsight_core.graphs.readers.draft import Draft
from graphinsight_core.graphs.readers.edge_table import read_edge_table
from graphinsight_core.graphs.readers.grid import Grid, filled
from graphinsight_core.graphs.readers.header import named_header, starts_with_header, without_title
from graphinsight_core.graphs.readers.matrix import read_matrix
from graphinsight_core.graphs.readers.matrix_layout import find_matrix
from graphinsight_core.graphs.readers.reading import ReadOptions
from graphinsight_core.graphs.readers.wording import quoted


def read_delimited(text: str, options: ReadOptions) -> Draft:
    return read_grid(split_text(text), options)


def read_grid(grid: Grid, options: ReadOptions) -> Draft:
    if not grid.rows:
        raise InputError("The file holds no nodes and no edges.")
    untitled = without_title(grid)
    if not (options.source or options.target) and (matrix := find_matrix(untitled)):
        return read_matrix(matrix, options)
    if options.header is not False and (start := named_header(grid)) is not None:
        return read_edge_table(grid.without(range(start), "a title"), True, options)
    if options.header is not None:
        return read_edge_table(untitled, options.header, options)
    first = filled(untitled.rows[0])
    chosen = {(name or "").strip().casefold() for name in (options.source, options.target)}
    if chosen <= set(map(str.casefold, first)):
        return read_edge_table(untitled, True, options)
    has_header, certain = starts_with_header(untitled)
    if has_header or not certain:
        role = "column names, not as an edge" if has_header else "an edge, not as column names"
        shown = quoted(", ".join(first))
        untitled = untitled.noting(
            f"{untitled.place(0).capitalize()} ({shown}) was read as {role}."
        )
    return read_edge_table(untitled, has_header, options)
