"""Unpacking compressed downloads, never beyond the size limit."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from io import BytesIO
from itertools import islice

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
    r"(^|/)out\.|edge|\.(gml|graphml|gexf|net|paj|mtx|dot|gv|cyjs)$", re.IGNORECASE
)
_MOST_MEMBERS = 1000


def unpack(data: bytes) -> tuple[bytes, list[str]]:
    """Gives the content, and a note on which file of an archive it is."""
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
    return data, []


def _decompress(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_BYTES + 1)
    elif re.match(rb"BZh\d1AY&SY", data):
        data = bz2.BZ2File(BytesIO(data)).read(MAX_BYTES + 1)
    elif data.startswith(b"\xfd7zXZ\x00"):
        data = lzma.LZMAFile(BytesIO(data)).read(MAX_BYTES + 1)  # noqa: SIM115
    check_bytes(len(data), what="Unpacked, the file")
    return data


def _from_zip(data: bytes) -> tuple[bytes, list[str]]:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        # zipfile bounds its output for these two methods only.
        bounded = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
        if any(member.compress_type not in bounded for member in archive.infolist()):
            raise InputError("The zip file uses an unusual compression: unpack it first.")
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
        if "[Content_Types].xml" in names:
            return data, []
        if "mimetype" in names:
            raise InputError("OpenDocument files cannot be read: save the table as xlsx or CSV.")
        name = _graph_among(names)
        with archive.open(name) as member:
            content = member.read(MAX_BYTES + 1)
    check_bytes(len(content), what="Unpacked, the file")
    return content, [f"{quoted(name)} was read from the archive."]


def _from_tar(data: bytes) -> tuple[bytes, list[str]]:
    with tarfile.open(fileobj=BytesIO(data), mode="r:") as archive:
        files = {
            member.name: member for member in islice(archive, _MOST_MEMBERS) if member.isfile()
        }
        name = _graph_among(list(files))
        check_bytes(files[name].size, what="Unpacked, the file")
        file = archive.extractfile(files[name])
        return file.read() if file else b"", [f"{quoted(name)} was read from the archive."]


def _graph_among(names: Sequence[str]) -> str:
    names = [name for name in names if not _ASIDE.search(name)]
    for candidates in (names, list(filter(_GRAPH_NAME.search, names))):
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(
        f"The archive holds {listed(names) or 'no graph'}: unpack it and choose one graph file."
    )
