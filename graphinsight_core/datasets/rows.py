"""A file of JSON Lines, JSON, CSV, TSV, xlsx or Parquet, as rows with named fields."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid
from graphinsight_core.graphs.readers.parquet import open_parquet, read_batches
from graphinsight_core.graphs.readers.text import decode
from graphinsight_core.graphs.readers.workbook import read_sheets

MAX_SAMPLES, MAX_SAMPLES_BYTES = 50_000, 256 * 10**6
_DEEPEST_HEADER = 30
_Cells = tuple[str, Sequence[str]]  # a row of a table, after its place


class Row(NamedTuple):
    place: str  # such as "line 3", for messages
    fields: dict[str, Any]  # by the file's own names; an empty cell is left out


def check_bytes(size: int) -> None:
    if size > MAX_SAMPLES_BYTES:
        raise InputError(
            f"A file of samples holds up to {MAX_SAMPLES_BYTES // 10**6} MB. Split it."
        )


def check_count(count: int) -> None:
    if not 0 < count <= MAX_SAMPLES:
        raise InputError(f"A run takes 1 to {MAX_SAMPLES:,} samples, and there are {count:,}.")


def column_name(title: object) -> str:
    """
    >>> column_name(" Ground Truth ")
    'ground_truth'
    """
    return re.sub(r"[\W_]+", "_", str(title).lower()).strip("_")


def read_rows(data: bytes, columns: Sequence[str]) -> list[Row]:
    """The format is told by the content. Raises InputError.

    A table's header is its first row with one of `columns` in it, so a title may stand above it.
    Cells are text, except in Parquet. In an object keyed by id, the key is the row's `id`.
    """
    if data.startswith(b"PK\x03\x04"):
        return _table_rows(map(_sheet_cells, read_sheets(data).values()), columns)
    if data.startswith(b"PAR1"):
        return _parquet_rows(data)
    text = decode(data)
    if re.match(r"\s*(\{|\[\s*[{\]])", text):
        return [as_row(place, fields) for place, fields in _json_values(text)]
    return _table_rows((_text_cells(text, separator) for separator in "\t;,|"), columns)


def as_row(place: str, fields: object) -> Row:
    if not isinstance(fields, Mapping):
        raise InputError(f"The samples' {place} is not an object with named fields.")
    return Row(place, {name: value for name, value in fields.items() if value not in (None, "")})


def _json_values(text: str) -> Iterator[tuple[str, object]]:
    """One value a line, or a list of them, or an object that holds them."""
    decoder, values, end, line = json.JSONDecoder(), list[tuple[str, Any]](), 0, 1
    while start := re.compile(r"\S").search(text, end):
        line += text.count("\n", end, start.start())
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            where = max(line, getattr(error, "lineno", line) if not values else line)
            cause = getattr(error, "msg", "it is nested too deeply")
            raise InputError(f"The file's line {where} is not valid JSON: {cause}.") from None
        values.append((f"line {line}", value))
        line += text.count("\n", start.start(), end)
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict) and len(whole) == 1 and "messages" not in whole:
        (inner,) = whole.values()
        whole = inner if isinstance(inner, list) else whole  # as in {"data": [...]}
    if isinstance(whole, list):
        yield from ((f"item {number}", item) for number, item in enumerate(whole, 1))
    elif isinstance(whole, dict) and all(isinstance(each, dict) for each in whole.values()):
        yield from ((f"item “{key:.40}”", {"id": key} | item) for key, item in whole.items())
    else:
        yield from values


def _text_cells(text: str, separator: str) -> Iterator[_Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a whole prompt
    # Tab-separated files seldom quote, so a cell there may start with a quotation mark of its own.
    is_quoted = separator != "\t" or not re.search(r'(?m)(^|\t)"[^"\t\n]*"[^"\t\r\n]', text)
    quoting: Any = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, quoting=quoting, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield f"line {line}", cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"The file's line {line} has a quotation mark out of place.") from None


def _sheet_cells(sheet: Grid) -> Iterator[_Cells]:
    return ((f"row {line}", cells) for line, cells in zip(sheet.lines, sheet.rows, strict=True))


def _parquet_rows(data: bytes) -> list[Row]:
    with open_parquet(data) as file:
        check_count(file.metadata.num_rows)
        batches = read_batches(file, file.schema_arrow.names)
        records = [record for batch in batches for record in batch.to_pylist()]
    return [as_row(f"row {number}", fields) for number, fields in enumerate(records, 1)]


def _table_rows(tables: Iterable[Iterable[_Cells]], columns: Sequence[str]) -> list[Row]:
    """The first of these ways to see the file in which a header is found."""
    for table in map(iter, tables):
        try:
            top = islice(table, _DEEPEST_HEADER)
            header = next(c for _, c in top if any(column_name(each) in columns for each in c))
        except (StopIteration, InputError):
            continue
        titles = [title.strip() or f"column {n}" for n, title in enumerate(header, 1)]
        if twice := [title for title in titles if titles.count(title) > 1]:
            raise InputError(f"Two columns are both called “{twice[0]:.40}”. Rename one of them.")
        rows = (_named(place, cells, titles) for place, cells in table if cells != header)
        return [row for row in rows if row.fields]
    raise InputError(f"The table needs a header that names its columns, such as “{columns[0]}”.")


def _named(place: str, cells: Sequence[str], titles: Sequence[str]) -> Row:
    if any(cell.strip() for cell in cells[len(titles) :]):
        raise InputError(
            f"The file's {place} has a cell too many: put quotation marks around each list."
        )
    named = zip(titles, cells, strict=False)
    return Row(place, {title: cell for title, cell in named if cell.strip()})
