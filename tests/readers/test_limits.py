"""Archives, missing files, and input that is or claims to be too big."""

import bz2
import gzip
import lzma
import subprocess
import sys
import tarfile
import zipfile
from io import BytesIO

import pyarrow
import pytest

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers import MAX_BYTES, read_file
from graphinsight_core.graphs.readers.refusals import LIMITS
from tests.readers.helpers import FIXTURES, edges, parquet, refusal, workbook, zipped

TABLE = b"from,to\na,b\n"


def tarred(members):
    with tarfile.open(fileobj=(file := BytesIO()), mode="w:bz2") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return file.getvalue()


def workbook_with_sheet(xml):
    with zipfile.ZipFile(BytesIO(workbook(Sheet=[["a", "b"]]))) as book:
        members = {name: book.read(name) for name in book.namelist()}
    return zipped(members | {"xl/worksheets/sheet1.xml": xml})


def run_python(code):
    root = FIXTURES.parents[2]
    done = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"g.csv": data, "readme.html": "", "__MACOSX/._g.csv": ""}),
        lambda data: tarred({"g/README.g": b"", "g/out.g": data, "g/ent.g.name": b""}),
    ],
)
def test_downloads_are_unpacked(pack):
    assert edges(pack(TABLE)) == "a>b"
    assert "damaged" in refusal(pack(TABLE)[:30])


def test_an_archive_of_several_graphs_is_not_guessed_at():
    assert "“a.csv”, “b.csv”" in refusal(zipped({"a.csv": TABLE, "b.csv": TABLE}))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_file(tmp_path / "none.csv")
    with pytest.raises(InputError, match="folder"):
        read_file(tmp_path)


TOO_MUCH = {
    "bytes": lambda: b" " * (MAX_BYTES + 1),
    "gzip bomb": lambda: gzip.compress(bytes(MAX_BYTES // 8), 1) * 80,
    "zip bomb": lambda: zipped({"a.csv": bytes(MAX_BYTES + 1)}),
    "workbook bomb": lambda: workbook_with_sheet(bytes(201_000_000)),
    "workbook rows": lambda: workbook_with_sheet(
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        '<sheetData><row r="4000000000"/></sheetData></worksheet>'
    ),
    "rows": lambda: "1 2\n" * (LIMITS["edges"] + 200),
    "DOT product": lambda: "graph {{ {{{0}}} -- {{{0}}} }}".format(" ".join(map(str, range(2000)))),
    "columns": lambda: "a," * 30_000,
    "one line": lambda: "a," * 3_000_000,
    "DOT nesting": lambda: "graph " + "{" * 100_000,
    "GML nesting": lambda: "graph [" + "a [" * 100_000,
    "XML elements": lambda: "<graphml>" + "<a>" * 6_000_000,
    "one cell": lambda: "from,to,description\na,b," + "x" * 1_000_001,
    "one quoted cell": lambda: 'from,to,description\na,b,"' + "x" * 1_000_001 + '"',
    "one JSON text": lambda: '[["a", "b", {"description": "' + "x" * 1_000_001 + '"}]]',
    "JSON nesting": lambda: "[" * 100_000,
    "Pajek claim": lambda: "*Vertices 4000000000\n*Edges\n1 2",
    "Matrix Market nodes": lambda: "%%MatrixMarket matrix array real general\n9999999 9999999\n1",
    "Matrix Market edges": lambda: "%%MatrixMarket matrix coordinate real general\n5 5 9999999999",
    "SNAP claim": lambda: "# Nodes: 65608366 Edges: 1806067135\n1 2",
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_too_much_is_refused(kind):
    message = refusal(TOO_MUCH[kind]())
    assert "limit" in message or "levels of nesting" in message


@pytest.mark.parametrize("entity", ['"&b;&b;&b;"', 'SYSTEM "nodes.txt"'])
def test_xml_entities_are_never_expanded(entity):
    doctype = f'<!DOCTYPE graphml [<!ENTITY b "ha"><!ENTITY a {entity}>]>'
    assert "entities" in refusal(f"{doctype}<graphml><graph>&a;</graph></graphml>")
    assert "entities" in refusal(workbook_with_sheet(f"{doctype}<worksheet>&a;</worksheet>"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("encoding", ["dictionary", "DELTA_BYTE_ARRAY"])
def test_a_parquet_file_that_repeats_a_long_text_is_refused_within_4_gib(encoding, tmp_path):
    texts = pyarrow.DictionaryArray.from_arrays([0] * 10_000, ["x" * 900_000])
    settings = {"store_schema": False, "dictionary_pagesize_limit": 10**7}
    if encoding != "dictionary":
        texts = pyarrow.chunked_array([["x" * 900_000] * 20] * 20)
        settings = {"use_dictionary": False, "column_encoding": encoding}
    (file := tmp_path / "small.parquet").write_bytes(parquet({"source": texts}, **settings))
    code = f"""
import resource, graphinsight_core as gi
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
try:
    gi.read_graph({str(file)!r})
except gi.InputError as error:
    print(error)
"""
    assert file.stat().st_size < 10**6 and "which is the limit" in run_python(code)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_a_million_edges_in_50_mb_fit_in_4_gib():
    code = """
import resource
from graphinsight_core.graphs.readers import read_bytes
resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))
rows = (b"station %015d,station %015d,%d\\n" % (n % 1000, n // 10, n % 7) for n in range(10**6))
data = b"source,target,weight\\n" + b"".join(rows)
print(len(data) >= 50e6, len(read_bytes(data, "big.csv").graph.edges))
"""
    assert run_python(code) == "True 1000000"


def test_reading_a_table_loads_no_heavy_library():
    code = f"""
import sys
from graphinsight_core.graphs.readers import read_bytes
read_bytes({TABLE!r}, "small.csv")
print(sorted({{"pandas", "scipy", "openpyxl"}} & set(sys.modules)))
"""
    assert run_python(code) == "[]"
