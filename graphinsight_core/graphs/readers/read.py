"""The one way in: a format's parser finds records, and `assemble` makes them a graph."""

import gc
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.archives import ZIP_START, Unpacked, from_members, unpack
from graphinsight_core.graphs.readers.assemble import assemble
from graphinsight_core.graphs.readers.delimited import split_text
from graphinsight_core.graphs.readers.formats import parse_text
from graphinsight_core.graphs.readers.grid import Grid
from graphinsight_core.graphs.readers.json_graphs import parse_edges
from graphinsight_core.graphs.readers.parquet import read_parquet
from graphinsight_core.graphs.readers.reading import Reading, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_BYTES, quoted
from graphinsight_core.graphs.readers.table import edge_table, node_table, read_grid
from graphinsight_core.graphs.readers.text import decode
from graphinsight_core.graphs.readers.workbook import OF_NODES, read_sheets, read_workbook

_PARQUET_START = b"PAR1\x15"
_PIECE = 1_000_000
_DEFAULTS = ReadOptions()
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_CODE_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=\n)")
AnyPath = str | PathLike[str]
NamedFile = tuple[str, bytes]


def file_bytes(path: AnyPath) -> bytes:
    """Never much more than the limit."""
    try:
        with Path(path).open("rb") as file:
            # In pieces, since one read would set aside the whole limit, however small the file.
            return b"".join(islice(iter(lambda: file.read(_PIECE), b""), MAX_BYTES // _PIECE + 1))
    except (OSError, ValueError) as error:
        cause = "it is a folder" if Path(path).is_dir() else getattr(error, "strerror", error)
        raise InputError(f"Cannot open {str(path)!r}: {cause}.") from None


def read_file(
    path: AnyPath, options: ReadOptions = _DEFAULTS, nodes: AnyPath | None = None
) -> Reading:
    """Read a file, or a folder such as a GraphRAG index. `nodes` is a table of nodes."""
    path = Path(path)
    beside = (Path(nodes).name, file_bytes(nodes)) if nodes else None
    if not path.is_dir():
        return read_bytes(file_bytes(path), path.name, options, beside)
    names = sorted(member.name for member in path.glob("*") if member.is_file())
    files = from_members(names, lambda name: file_bytes(path / name), options.sheet)
    return _read(files, path.resolve().name, options, beside)


def read_bytes(
    data: bytes | Mapping[str, bytes],
    name: str,
    options: ReadOptions = _DEFAULTS,
    nodes: NamedFile | None = None,
) -> Reading:
    """Read one file's content, or that of several files by their names."""
    if not isinstance(data, bytes):
        return _read(from_members([*data], data.__getitem__, options.sheet), name, options, nodes)
    return _read(unpack(data, options.sheet), name, options, nodes)


def read_edges(edges: Sequence[Any], directed: bool | None = None, name: str = "graph") -> Reading:
    """Read a list of `[source, target]`, of `[source, relation, target]` or of edge objects.

    >>> read_edges([["otter", "eats", "perch"]]).graph.relations
    ('eats',)
    """
    parsed = parse_edges(edges, has_relations=True)
    return assemble(parsed, name, ReadOptions(directed=directed), {})


def _read(files: Unpacked, name: str, options: ReadOptions, nodes: NamedFile | None) -> Reading:
    was_collecting, data, grids = gc.isenabled(), files.content, dict[str, Grid]()
    gc.disable()  # looking for cycles among a big file's rows finds none, and doubles the time
    try:
        if data.startswith(ZIP_START):
            edges, grids = read_workbook(data, options.sheet)
            parsed = read_grid(edges, options)
        elif data.startswith(_PARQUET_START):
            parsed = edge_table(read_parquet(data), options, has_header=True)
        else:
            parsed = parse_text(_plain_text(data), options)
        for title, content in [nodes] if nodes else files.node_files.items():
            grids[quoted(title)] = _node_grid(content)
        tables = {whose: node_table(grid) for whose, grid in grids.items() if grid.rows}
        notes = [*files.notes, *parsed.notes]
        notes += [f"{note[:-1]}, in {whose}." for whose in tables for note in tables[whose].notes]
        records = {whose: table.nodes for whose, table in tables.items()}
        return assemble(replace(parsed, notes=notes), name, options, records)
    except RecursionError:
        raise InputError("The file has more levels of nesting than the limit.") from None
    finally:
        if was_collecting:
            gc.enable()


def _node_grid(data: bytes) -> Grid:
    data = unpack(data).content
    if data.startswith(ZIP_START):
        sheets = read_sheets(data)
        return sheets[next(chain(filter(OF_NODES.search, sheets), sheets))]
    return read_parquet(data) if data.startswith(_PARQUET_START) else split_text(_plain_text(data))


def _plain_text(data: bytes) -> str:
    """The text with plain line ends, and without the fence that a copy from a chat brings along."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("Old or encrypted Excel files cannot be read: save it as xlsx or CSV.")
    text = decode(data).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(_CONTROL.findall(text[:1000])) > max(4, len(text[:1000]) // 20):
        raise InputError("The file is not text, nor in a known format.")
    if not text.strip():
        raise InputError("The file is empty.")
    inside, is_fenced = _CODE_FENCE.subn(r"\1", text, count=1)
    return inside.rstrip().removesuffix("```") if is_fenced else text
