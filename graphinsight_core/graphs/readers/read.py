"""From a file's bytes to a graph and its receipt."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.archives import ZIP_START, unpack
from graphinsight_core.graphs.readers.assemble import assemble
from graphinsight_core.graphs.readers.draft import Draft
from graphinsight_core.graphs.readers.formats import parser_for
from graphinsight_core.graphs.readers.limits import MAX_BYTES, MAX_DEPTH, check_bytes
from graphinsight_core.graphs.readers.reading import Reading, ReadOptions
from graphinsight_core.graphs.readers.text import decode
from graphinsight_core.graphs.readers.workbook import read_workbook

_PIECE = 1_000_000
_NO_OVERRIDES = ReadOptions()
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"


def read_file(path: str | PathLike[str], options: ReadOptions = _NO_OVERRIDES) -> Reading:
    path = Path(path)
    try:
        with path.open("rb") as file:
            # In pieces, since one read would set aside the whole limit, however small the file.
            data = b"".join(islice(iter(lambda: file.read(_PIECE), b""), MAX_BYTES // _PIECE + 1))
    except (OSError, ValueError) as error:
        cause = "it is a folder" if path.is_dir() else getattr(error, "strerror", error)
        raise InputError(f"Cannot open {str(path)!r}: {cause}.") from None
    return read_bytes(data, path.name, options)


def read_bytes(data: bytes, name: str, options: ReadOptions = _NO_OVERRIDES) -> Reading:
    check_bytes(len(data))
    try:
        with _collector_paused():
            return assemble(_parse(data, options), name, options)
    except RecursionError:
        raise InputError(f"The file has more than {MAX_DEPTH} levels of nesting.") from None


def _parse(data: bytes, options: ReadOptions) -> Draft:
    data, notes = unpack(data)
    if data.startswith(_OLD_EXCEL_START):
        raise InputError("Old or encrypted Excel files cannot be read: save it as xlsx or CSV.")
    if data.startswith(ZIP_START):
        draft = read_workbook(data, options)
    else:
        text, text_notes = decode(data)
        notes += text_notes
        draft = parser_for(text)(text, options)
    return replace(draft, notes=[*notes, *draft.notes])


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
