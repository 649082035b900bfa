"""Tables that are not text: Excel workbooks and Parquet files."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from itertools import islice
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.graph import format_number
from graphinsight_core.graphs.readers.grid import SAMPLE, Grid, Row, filled, usual_width, width
from graphinsight_core.graphs.readers.header import named_header
from graphinsight_core.graphs.readers.labels import with_node_grid
from graphinsight_core.graphs.readers.reading import Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import (
    MAX_EDGES,
    MAX_ELEMENTS,
    MAX_WORKBOOK_BYTES,
    check_bytes,
    check_count,
    listed,
    quoted,
)
from graphinsight_core.graphs.readers.table import read_grid

_LAST_ROW = 1_048_576
_MOST_SHEETS_TRIED = 30
_OF_NODES = re.compile("node|vertices|knoten|nœud", re.IGNORECASE)


def read_workbook(data: bytes, options: ReadOptions) -> Draft:
    with _sheets(data) as sheets:
        title = _choose_sheet(sheets, options.sheet)
        beside = [name for name in sheets if name != title and _OF_NODES.search(name)][:1]
        grid, *nodes = (_grid(sheets[name]) for name in (title, *beside))
    if len(sheets) > 1 and options.sheet is None:
        grid = grid.noting(f"Of the sheets {listed(list(sheets))}, {quoted(title)} was read.")
    draft = read_grid(grid, options)
    return with_node_grid(draft, nodes[0], f"the sheet {quoted(beside[0])}") if nodes else draft


def sheet_with(data: bytes, word: str) -> Grid:
    """The first sheet that has the word in its title or its top rows, or else the first."""

    def has_word(title: str) -> bool:
        cells = (cell for row in _grid(sheets[title], SAMPLE).rows for cell in row)
        return any(text.strip().casefold().removesuffix("s") == word for text in (title, *cells))

    with _sheets(data) as sheets:
        return _grid(sheets[max(list(sheets)[:_MOST_SHEETS_TRIED], key=has_word)])


def read_parquet(data: bytes) -> Grid:
    """Its columns of plain values, under their names."""
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(BytesIO(data))
        names = [each.name for each in file.schema_arrow if not pyarrow.types.is_nested(each.type)]
        check_count(file.metadata.num_rows, MAX_EDGES, "rows")
        check_count(file.metadata.num_rows * len(names), 4 * MAX_ELEMENTS, "cells")
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_bytes(
            sum(each.total_byte_size for each in groups), MAX_WORKBOOK_BYTES, "Unpacked, it"
        )
        table = parquet.read_table(BytesIO(data), columns=names, read_dictionary=names)
        columns = [_texts(each) for each in table.columns]
    except (pyarrow.ArrowException, OSError, OverflowError) as error:
        raise InputError("The Parquet file is damaged or incomplete.") from error
    rows = [names, *(row for row in map(list, zip(*columns, strict=True)) if filled(row))]
    return Grid("Parquet", rows, range(len(rows)))


def _texts(column: Any) -> list[str]:
    """Each distinct text is made once, since a small file can repeat a long one a million times."""
    texts: list[str] = []
    for chunk in column.chunks:
        coded = chunk if hasattr(chunk, "dictionary") else chunk.dictionary_encode()
        distinct = [_text(value) for value in coded.dictionary.to_pylist()]
        texts += ["" if code is None else distinct[code] for code in coded.indices.to_pylist()]
    return texts


@contextmanager
def _sheets(data: bytes) -> Iterator[dict[str, Any]]:
    import openpyxl

    with _as_input_error():
        _check_unpacked_size(data)
        book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
        with closing(book):
            yield {sheet.title: sheet for sheet in book.worksheets}


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part happens to raise.
        raise InputError("The file is damaged, or is not an xlsx workbook.") from error


def _check_unpacked_size(data: bytes) -> None:
    """zipfile never yields more than a member claims, so the claims can be trusted."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_bytes(size, MAX_WORKBOOK_BYTES, "Unpacked, the workbook")
        elements = 0
        for member in archive.infolist():
            with archive.open(member) as file:
                content = file.read(member.file_size)
            if b"<!DOCTYPE" in content.replace(b"\x00", b"") and member.filename.endswith(".xml"):
                raise InputError("The workbook defines XML entities, which is not supported.")
            check_count(content.count(b"<row "), _LAST_ROW, "rows in a sheet")
            elements += content.count(b"<") - content.count(b"</")
        # A row of three numbers takes seven.
        check_count(elements, 2 * MAX_ELEMENTS, "XML elements")


def _choose_sheet(sheets: dict[str, Any], wanted: str | None) -> str:
    if wanted is not None:
        for title in sheets:
            if title.strip().casefold() == wanted.strip().casefold():
                return title
        raise InputError(f"There is no sheet {quoted(wanted)}: choose from {listed(list(sheets))}.")

    def promise(title: str) -> tuple[bool, ...]:
        top = _grid(sheets[title], SAMPLE)
        is_table = usual_width(top.rows) > 1
        by_title = any(word in title.casefold() for word in ("edge", "link", "matrix"))
        has_ends = named_header(top) is not None
        visible = sheets[title].sheet_state == "visible"
        return is_table, visible, has_ends, by_title, "node" not in title.casefold()

    return max(list(sheets)[:_MOST_SHEETS_TRIED], key=promise)


def _grid(sheet: Any, most_rows: int | None = None) -> Grid:
    # Some tools state a wrong size for the sheet, which openpyxl would cut or pad the rows to.
    sheet.reset_dimensions()
    rows: list[Row] = []
    lines, cells = [], 0
    for line, values in enumerate(islice(sheet.iter_rows(values_only=True), most_rows), 1):
        cells += len(values)
        check_count(line, _LAST_ROW, "rows in a sheet")
        check_count(cells, 4 * MAX_ELEMENTS, "cells")
        row = [_text(value) for value in values]
        if filled(row):
            rows.append(row[: width(row)])
            lines.append(line)
    return _without_margin(Grid("Excel", rows, lines))


def _without_margin(grid: Grid) -> Grid:
    starts = (next(n for n, cell in enumerate(row) if cell.strip()) for row in grid.rows)
    margin = min(starts, default=0)
    return replace(grid, rows=[row[margin:] for row in grid.rows]) if margin else grid


def _text(value: object) -> str:
    if isinstance(value, float):
        return format_number(value)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
