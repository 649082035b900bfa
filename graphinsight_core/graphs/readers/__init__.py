"""Reading graph files. The format is told from the content, never from the file's name."""

from graphinsight_core.graphs.readers.formats import FORMATS
from graphinsight_core.graphs.readers.read import read_bytes, read_edges, read_file
from graphinsight_core.graphs.readers.reading import ColumnError, Reading, ReadOptions, Receipt
from graphinsight_core.graphs.readers.refusals import MAX_BYTES

__all__ = [
    "FORMATS",
    "MAX_BYTES",
    "ColumnError",
    "ReadOptions",
    "Reading",
    "Receipt",
    "read_bytes",
    "read_edges",
    "read_file",
]
