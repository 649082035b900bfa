"""Reading graph files. The format is told from the content, never from the file's name.

Start with read.py. A format's parser gives records (records.py), whose fields get their roles from
one table of names (vocabulary.py, roles.py, nodes.py), and assemble.py builds the graph.
"""

from graphinsight_core.graphs.readers.read import read_bytes, read_edges, read_file
from graphinsight_core.graphs.readers.reading import ColumnError, Reading, ReadOptions, Receipt
from graphinsight_core.graphs.readers.refusals import MAX_BYTES

__all__ = ["MAX_BYTES", "ColumnError", "ReadOptions", "Reading", "Receipt"]
__all__ += ["read_bytes", "read_edges", "read_file"]
