"""Unpacking compressed downloads, never beyond the size limit."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.refusals import MAX_BYTES, check_bytes, listed, quoted

ZIP_START = b"PK\x03\x04"
# What the standard library raises for a damaged, encrypted or exotic archive.
ARCHIVE_FAULTS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    OverflowError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_ASIDE = re.compile(r"(^|/)(\.[^/.]|__MACOSX|readme|licen[cs]e|meta\.)", re.IGNORECASE)
_GRAPH_NAME = re.compile(
    r"(^|/)out\.|edge|link|relationships|\.(gml|graphml|gexf|net|paj|mtx|dot|gv|cyjs)$",
    re.IGNORECASE,
)
_NODES_NAME = re.compile(r"(node|vertice)s?[^/]*\.(csv|tsv|txt|parquet)$", re.IGNORECASE)
_MOST_MEMBERS = 1000


class Unpacked(NamedTuple):
    content: bytes
    notes: list[str]  # on which file of an archive it is
    nodes: tuple[str, bytes] | None = None  # the name and content of a table of nodes beside it


def unpack(data: bytes) -> Unpacked:
    try:
        data = _decompress(data)
        if data[257:263] in {b"ustar\x00", b"ustar "} and b"\x00" in data[:257]:
            return _from_tar(data)
        if data.startswith(ZIP_START):
            return _from_zip(data)
    except InputError:
        raise
    except ARCHIVE_FAULTS:
        raise InputError("The compressed file is damaged, incomplete or encrypted.") from None
    return Unpacked(data, [])


def _decompress(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
    elif re.match(rb"BZh\d1AY&SY", data):
        data = bz2.BZ2File(BytesIO(data)).read(MAX_BYTES + 1)
    elif data.startswith(b"\xfd7zXZ\x00"):
        data = lzma.LZMAFile(BytesIO(data)).read(MAX_BYTES + 1)  # noqa: SIM115
    check_bytes(len(data), what="Unpacked, the file")
    return data


def _from_zip(data: bytes) -> Unpacked:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile bounds its output for these two methods only.
        bounded = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
        if any(member.compress_type not in bounded for member in archive.infolist()):
            raise InputError("The zip file uses an unusual compression: unpack it first.")
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
        if "[Content_Types].xml" in names:
            return Unpacked(data, [])
        if "mimetype" in names:
            raise InputError("OpenDocument files cannot be read: save the table as xlsx or CSV.")

        def read(name: str) -> bytes:
            with archive.open(name) as member:
                return member.read(MAX_BYTES + 1)

        return _from_members(names, read)


def _from_tar(data: bytes) -> Unpacked:
    with tarfile.open(fileobj=BytesIO(data), mode="r:") as archive:
        files = {
            member.name: member for member in islice(archive, _MOST_MEMBERS) if member.isfile()
        }

        def read(name: str) -> bytes:
            check_bytes(files[name].size, what="Unpacked, the file")
            return file.read() if (file := archive.extractfile(files[name])) else b""

        return _from_members(list(files), read)


def _from_members(names: Sequence[str], read: Callable[[str], bytes]) -> Unpacked:
    name = _graph_among(names)
    beside = [n for n in names if n != name and _NODES_NAME.search(n) and not _ASIDE.search(n)]
    contents = [read(each) for each in [name, *(beside if len(beside) == 1 else ())]]
    check_bytes(sum(map(len, contents)), what="Unpacked, the file")
    notes = [f"{quoted(name)} was read from the archive."]
    return Unpacked(contents[0], notes, (beside[0], contents[1]) if contents[1:] else None)


def _graph_among(names: Sequence[str]) -> str:
    names = [name for name in names if not _ASIDE.search(name)]
    for candidates in (names, list(filter(_GRAPH_NAME.search, names))):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(
        f"The archive holds {listed(names) or 'no graph'}: unpack it and choose one graph file."
    )
