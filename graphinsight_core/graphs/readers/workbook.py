"""Excel workbooks."""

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
from graphinsight_core.graphs.readers.reading import Draft, ReadOptions
from graphinsight_core.graphs.readers.refusals import (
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


def read_workbook(data: bytes, options: ReadOptions) -> Draft:
    import openpyxl

    with _as_input_error():
        _check_unpacked_size(data)
        book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
        with closing(book):
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            title = _choose_sheet(sheets, options.sheet)
            grid = _grid(sheets[title])
    if len(sheets) > 1 and options.sheet is None:
        grid = grid.noting(f"Of the sheets {listed(list(sheets))}, {quoted(title)} was read.")
    return read_grid(grid, options)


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
