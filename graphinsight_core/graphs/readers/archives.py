"""Unpacking downloads within the size limit, and finding a graph's files among several."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.reading import ColumnError
from graphinsight_core.graphs.readers.refusals import MAX_BYTES, check_limit, listed, quoted

ZIP_START = b"PK\x03\x04"
_ASIDE = re.compile(r"(?i)(^|/)(\.[^/.]|__MACOSX|readme|licen[cs]e|meta\.)")
_TABLE = r"[^/]*\.(csv|tsv|txt|parquet)$"
_EDGES = rf"(edge|link|relation|(?<![a-z])rels|triple){_TABLE}"
NODES_NAME = re.compile(rf"(?i)^(?!.*{_EDGES}).*(node|vertice|entities){_TABLE}")
# A table of edges comes first: GraphRAG writes a GraphML file too, but without descriptions.
_GRAPH_NAMES = (
    re.compile(f"(?i){_EDGES}"),
    re.compile(r"(?i)(^|/)out\.|\.(gml|graphml|gexf|net|paj|mtx|dot|gv|cyjs)$"),
    re.compile(r"(?i)(edge|link|relationships|graph_store)[^/]*$"),
)


class Unpacked(NamedTuple):
    content: bytes
    node_files: dict[str, bytes]  # the tables of nodes beside it, by name
    notes: list[str]


def unpack(data: bytes, wanted: str | None = None) -> Unpacked:
    check_limit(len(data), "bytes")
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
        elif re.match(rb"BZh\d1AY&SY", data):
            data = bz2.BZ2File(BytesIO(data)).read(MAX_BYTES + 1)
        elif data.startswith(b"\xfd7zXZ\x00"):
            data = lzma.LZMAFile(BytesIO(data)).read(MAX_BYTES + 1)  # noqa: SIM115
        check_limit(len(data), "bytes when unpacked")
        if data[257:263] in {b"ustar\x00", b"ustar "} and b"\x00" in data[:257]:
            return _from_tar(data, wanted)
        return _from_zip(data, wanted) if data.startswith(ZIP_START) else Unpacked(data, {}, [])
    except InputError:
        raise
    except Exception:  # each of these libraries has errors of its own
        raise InputError("The compressed file is damaged, incomplete or encrypted.") from None


def _from_zip(data: bytes, wanted: str | None) -> Unpacked:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile bounds its output for these two methods only.
        bounded = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
        if any(member.compress_type not in bounded for member in archive.infolist()):
            raise InputError("The zip file uses an unusual compression: unpack it first.")
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
        if "[Content_Types].xml" in names:  # a workbook
            return Unpacked(data, {}, [])
        if "mimetype" in names:
            raise InputError("OpenDocument files cannot be read: save the table as xlsx or CSV.")
        return from_members(names, lambda name: archive.open(name).read(MAX_BYTES + 1), wanted)


def _from_tar(data: bytes, wanted: str | None) -> Unpacked:
    with tarfile.open(fileobj=BytesIO(data), mode="r:") as archive:
        files = {member.name: member for member in islice(archive, 1000) if member.isfile()}

        def read(name: str) -> bytes:
            return file.read(MAX_BYTES + 1) if (file := archive.extractfile(files[name])) else b""

        return from_members(list(files), read, wanted)


def from_members(names: list[str], read: Callable[[str], bytes], wanted: str | None) -> Unpacked:
    """Of the files in an archive, a folder or an upload: the graph, and its tables of nodes."""
    names = [name for name in names if not _ASIDE.search(name)]
    if not names:
        raise InputError("The archive or folder holds no graph.")
    of_nodes = list(filter(NODES_NAME.search, names))
    others = [name for name in names if name not in of_nodes] or names
    choices = [[name for name in names if wanted in (name, name.rpartition("/")[2])], others]
    choices += [list(filter(pattern.search, others)) for pattern in _GRAPH_NAMES]
    graph = next((choice[0] for choice in choices if len(choice) == 1), None)
    if graph is None:
        message = f"Any of {listed(names)} could hold the edges: choose one file."
        raise ColumnError(message, ["sheet"], names)
    contents: dict[str, bytes] = {}
    for name in dict.fromkeys([graph, *of_nodes]):
        contents[name] = read(name)
        check_limit(sum(map(len, contents.values())), "bytes when unpacked")
    notes = [f"The edges were read from {quoted(graph)}."]
    if unread := [name for name in names if name not in contents]:
        notes.append(f"Left out: {len(unread):,} of the files ({listed(unread)}).")
    return Unpacked(contents.pop(graph), contents, notes)
