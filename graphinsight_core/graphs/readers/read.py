"""From a file's bytes to a graph and its receipt."""

import gc
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.archives import ZIP_START, unpack
from graphinsight_core.graphs.readers.assemble import assemble
from graphinsight_core.graphs.readers.edge_table import read_edge_table
from graphinsight_core.graphs.readers.formats import parser_for
from graphinsight_core.graphs.readers.grid import Grid
from graphinsight_core.graphs.readers.labels import with_node_grid
from graphinsight_core.graphs.readers.node_link import read_json
from graphinsight_core.graphs.readers.reading import Draft, Reading, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_BYTES, MAX_DEPTH, check_bytes, quoted
from graphinsight_core.graphs.readers.table import split_text
from graphinsight_core.graphs.readers.workbook import read_parquet, read_workbook, sheet_with

_PIECE = 1_000_000
_NO_OVERRIDES = ReadOptions()
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_PARQUET_START = b"PAR1\x15"
# In order of trust. The library's own ranking judges prose, and mistakes short lists of names.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_CODE_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=\n)")


def file_bytes(path: str | PathLike[str]) -> bytes:
    """Never much more than the limit."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            # In pieces, since one read would set aside the whole limit, however small the file.
            return b"".join(islice(iter(lambda: file.read(_PIECE), b""), MAX_BYTES // _PIECE + 1))
    except (OSError, ValueError) as error:
        cause = "it is a folder" if path.is_dir() else getattr(error, "strerror", error)
        raise InputError(f"Cannot open {str(path)!r}: {cause}.") from None


def read_file(
    path: str | PathLike[str], options: ReadOptions = _NO_OVERRIDES, nodes: str | None = None
) -> Reading:
    """`nodes` is the path of a table of nodes."""
    beside = (Path(nodes).name, file_bytes(nodes)) if nodes else None
    return read_bytes(file_bytes(path), Path(path).name, options, beside)


def read_bytes(
    data: bytes,
    name: str,
    options: ReadOptions = _NO_OVERRIDES,
    nodes: tuple[str, bytes] | None = None,
) -> Reading:
    check_bytes(len(data))
    try:
        with _collector_paused():
            content, notes, packed_nodes = unpack(data)
            draft = _parse(content, options)
            if beside := nodes or packed_nodes:
                draft = with_node_grid(draft, read_table(beside[1], "id"), quoted(beside[0]))
            return assemble(replace(draft, notes=[*notes, *draft.notes]), name, options)
    except RecursionError:
        raise InputError(f"The file has more than {MAX_DEPTH} levels of nesting.") from None


def read_edges(edges: Sequence[Any], directed: bool | None = None, name: str = "graph") -> Reading:
    """Read a list of `[source, target]`, of `[source, relation, target]` or of edge objects.

    >>> read_edges([["otter", "eats", "perch"]]).graph.relations
    ('eats',)
    """
    keys = {2: ("source", "target"), 3: ("source", "relation", "target")}
    records = [
        dict(zip(keys[len(edge)], edge, strict=True))
        if isinstance(edge, list | tuple) and len(edge) in keys
        else edge
        for edge in edges
    ]
    options = ReadOptions(directed=directed)
    return assemble(read_json(json.dumps({"edges": records}), options), name, options)


def _parse(data: bytes, options: ReadOptions) -> Draft:
    if data.startswith(ZIP_START):
        return read_workbook(data, options)
    if data.startswith(_PARQUET_START):
        return read_edge_table(read_parquet(data), True, options)
    text, notes = decode(data)
    draft = parser_for(text)(text, options)
    return replace(draft, notes=[*notes, *draft.notes])


def read_table(data: bytes, column: str) -> Grid:
    """Any table, as it stands. Of a workbook, the sheet that names this column."""
    check_bytes(len(data))
    data = unpack(data).content
    if data.startswith(ZIP_START):
        return sheet_with(data, column)
    return read_parquet(data) if data.startswith(_PARQUET_START) else split_text(decode(data)[0])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Looking for cycles among a million new rows finds none, and doubles the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def decode(data: bytes) -> tuple[str, list[str]]:
    """Gives the text, with plain line ends, and what was assumed."""
    from charset_normalizer import from_bytes

    if data.startswith(_OLD_EXCEL_START):
        raise InputError("Old or encrypted Excel files cannot be read: save it as xlsx or CSV.")
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or _is_binary(str(match)[:1000]):
        raise InputError("The file is not text in a known encoding: save it as UTF-8.")
    text = str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError("The file is empty.")
    notes = ["The text is not UTF-8, and was read as Western European (Windows-1252)."]
    return _without_code_fence(text), notes if match.encoding == "cp1252" else []


def _is_binary(head: str) -> bool:
    return len(_CONTROL.findall(head)) > max(4, len(head) // 20)


def _without_code_fence(text: str) -> str:
    """Text copied from a chat brings its fence along. Line numbers stay as they are."""
    inside, fenced = _CODE_FENCE.subn(r"\1", text, count=1)
    return inside.rstrip().removesuffix("```") if fenced else text
