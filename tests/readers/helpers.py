"""Short ways to read a text and to look at what came of it."""

import zipfile
from io import BytesIO
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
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


def zipped(members):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def parquet(columns, **settings):
    pyarrow.parquet.write_table(pyarrow.table(columns), file := BytesIO(), **settings)
    return file.getvalue()


def graphrag_index():
    """The files of a small index, with the columns that GraphRAG writes."""
    entities = [
        ("SALT GUILD", "ORGANIZATION", "The island's traders in salt."),
        ("NORTH PIER", "GEO", "A stone pier in Port Elva."),
        ("IRA VOSS", "PERSON", "A ferry captain, born in Skelda."),
        ("PORT ELVA", "GEO", "The island's only town."),
        ("WINTER FAIR", "EVENT", "A market in January."),
    ]
    relationships = [
        ("SALT GUILD", "NORTH PIER", "The Salt Guild rents a warehouse on the North Pier.", 8.0),
        ("IRA VOSS", "SALT GUILD", "Ira Voss has led the Salt Guild since 1921.", 9.0),
        ("NORTH PIER", "PORT ELVA", "The North Pier shelters Port Elva from storms.", 5.0),
        ("IRA VOSS", "PORT ELVA", "Ira Voss lives in Port Elva.", 3.0),
    ]

    def table(names, rows, **more):
        numbers = range(len(rows))
        ids = {"id": [f"0000-{names[0]}-{n}" for n in numbers], "human_readable_id": numbers}
        rest = {name: [value] * len(rows) for name, value in more.items()}
        return parquet(ids | dict(zip(names, zip(*rows, strict=True), strict=True)) | rest)

    units = ["u1", "u2"]
    return {
        "entities.parquet": table(
            ["title", "type", "description"], entities, frequency=1, x=0.0, y=0.0, embedding=[0.5]
        ),
        "relationships.parquet": table(
            ["source", "target", "description", "weight"],
            relationships,
            combined_degree=4,
            text_unit_ids=units,
        ),
        "text_units.parquet": parquet({"id": units, "text": ["Of salt.", "Of piers."]}),
        "graph.graphml": b"<graphml><graph><node id='SALT GUILD'/></graph></graphml>",
    }
