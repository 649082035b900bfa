"""From a file's bytes to the parser for its format."""

import re
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.assemble import assemble
from graphinsight_core.graphs.readers.draft import Draft
from graphinsight_core.graphs.readers.limits import MAX_BYTES, check_bytes
from graphinsight_core.graphs.readers.node_link import read_json
from graphinsight_core.graphs.readers.reading import Reading, ReadOptions
from graphinsight_core.graphs.readers.table import read_delimited
from graphinsight_core.graphs.readers.text import decode

FORMATS = ("CSV and TSV", "Node-link and Cytoscape JSON")
_NO_OVERRIDES = ReadOptions()


def read_file(path: str | PathLike[str], options: ReadOptions = _NO_OVERRIDES) -> Reading:
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {str(path)!r}: {error.strerror}.") from None
    return read_bytes(data, path.name, options)


def read_bytes(data: bytes, name: str, options: ReadOptions = _NO_OVERRIDES) -> Reading:
    check_bytes(len(data))
    text, notes = decode(data)
    parse: Callable[[str, ReadOptions], Draft] = (
        read_json if re.match(r"\s*[\[{]", text) else read_delimited
    )
    draft = parse(text, options)
    return assemble(replace(draft, notes=[*notes, *draft.notes]), name, options)
