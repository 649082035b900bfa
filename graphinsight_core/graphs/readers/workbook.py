"""Excel workbooks, through openpyxl."""

import re
import zipfile
from contextlib import closing
from io import BytesIO
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, filled, named_header, width
from graphinsight_core.graphs.readers.reading import ColumnError
from graphinsight_core.graphs.readers.records import as_text
from graphinsight_core.graphs.readers.refusals import check_limit, left_out, listed, quoted
from graphinsight_core.graphs.readers.vocabulary import plain

_LAST_ROW = 1_048_576
OF_NODES = re.compile("(?i)node|vertices|entities|knoten|nœud")


def read_workbook(data: bytes, wanted: str | None) -> tuple[Grid, dict[str, Grid]]:
    """Gives the sheet of edges, and any sheet of nodes under the words that a note calls it by."""
    sheets = read_sheets(data)
    titles = [t for t in sheets if wanted is None or plain(t) == plain(wanted)]
    if not titles:
        message = f"There is no sheet {quoted(wanted or '')}: choose from {listed([*sheets])}."
        raise ColumnError(message, ["sheet"], [*sheets])
    # Each sign narrows the choice, unless no sheet has it.
    for is_likely in (
        lambda title: sheets[title].usual_width > 1,
        lambda title: named_header(sheets[title]) is not None,
        re.compile("(?i)edge|link|relation|matrix").search,
        lambda title: not OF_NODES.search(title),
    ):
        titles = list(filter(is_likely, titles)) or titles
    edges = sheets.pop(titles[0])
    if sheets:
        edges = edges.noting(f"The sheet {quoted(titles[0])} was read.")
    beside = list(filter(OF_NODES.search, sheets))[:1]
    nodes = {f"the sheet {quoted(title)}": sheets.pop(title) for title in beside}
    unused = {title: sum(len(filled(row)) for row in sheets[title].rows) for title in sheets}
    return edges.noting(*left_out("the sheets", unused)), nodes


def read_sheets(data: bytes) -> dict[str, Grid]:
    """Hidden sheets come last."""
    import openpyxl

    try:
        _check_unpacked_size(data)
        with closing(openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)) as book:
            sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
            return {sheet.title: _grid(sheet) for sheet in sheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part happens to raise.
        raise InputError("The file is damaged, or is not an xlsx workbook.") from error


def _check_unpacked_size(data: bytes) -> None:
    """zipfile never yields more than a member claims, so the claims can be trusted."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        check_limit(sum(member.file_size for member in archive.infolist()), "bytes of cells")
        for member in archive.infolist():
            content = archive.open(member).read(member.file_size)
            if b"<!DOCTYPE" in content.replace(b"\x00", b"") and member.filename.endswith(".xml"):
                raise InputError("The workbook defines XML entities, which is not supported.")
            # A cell takes two elements.
            elements = content.count(b"<") - content.count(b"</")
            check_limit(elements // 2, "elements, objects and lists")


def _grid(sheet: Any) -> Grid:
    # Some tools state a wrong size for the sheet, which openpyxl would cut or pad the rows to.
    sheet.reset_dimensions()
    rows, lines, cells = [], [], 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        check_limit(cells := cells + len(values), "cells")
        if line > _LAST_ROW:
            raise InputError(f"A sheet goes on past row {_LAST_ROW:,}, which is Excel's limit.")
        if values and filled(row := [as_text(value) for value in values]):
            rows.append(row[: width(row)])
            lines.append(line)
    margin = min((row.index(next(filter(str.strip, row))) for row in rows), default=0)
    return Grid("Excel", [row[margin:] for row in rows], lines)
