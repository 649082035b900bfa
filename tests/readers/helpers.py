"""Short ways to read a text and to look at what came of it."""

from io import BytesIO
from pathlib import Path

import openpyxl
import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers import ReadOptions, read_bytes

FIXTURES = Path(__file__).parent / "fixtures"


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_bytes(data, "pasted", ReadOptions(**options))


def edges(content, **options):
    return spelled(read(content, **options).graph)


def spelled(graph):
    """The edges in order, such as "a>b=2; b>c=1" or "a~b"."""
    sign = ">" if graph.directed else "~"
    return "; ".join(
        f"{source}{sign}{target}" + ("" if weight is None else f"={weight}")
        for source, target, weight in graph.edges
    )


def notes(content, **options):
    return " ".join(read(content, **options).receipt.notes)


def refusal(content, **options):
    with pytest.raises(InputError) as caught:
        read(content, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := BytesIO())
    return file.getvalue()
