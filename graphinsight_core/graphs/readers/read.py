"""From a file's bytes to a graph and its receipt."""

import gc
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.archives import ZIP_START, unpack
from graphinsight_core.graphs.readers.assemble import assemble
from graphinsight_core.graphs.readers.formats import parser_for
from graphinsight_core.graphs.readers.reading import Draft, Reading, ReadOptions
from graphinsight_core.graphs.readers.refusals import MAX_BYTES, MAX_DEPTH, check_bytes
from graphinsight_core.graphs.readers.workbook import read_workbook

_PIECE = 1_000_000
_NO_OVERRIDES = ReadOptions()
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
# In order of trust. The library's own ranking judges prose, and mistakes short lists of names.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_CODE_FENCE = re.compile(r"\A(\s*)```[\w-]*[ \t]*(?=\n)")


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


def decode(data: bytes) -> tuple[str, list[str]]:
    """Gives the text, with plain line ends, and what was assumed."""
    from charset_normalizer import from_bytes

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
