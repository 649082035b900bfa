"""Parquet, through pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.readers.grid import Grid, filled
from graphinsight_core.graphs.readers.records import as_text
from graphinsight_core.graphs.readers.refusals import LIMITS, check_limit, left_out


@contextmanager
def open_parquet(data: bytes) -> Iterator[Any]:
    """A damaged part shows only when it is read, so do all the reading within this."""
    from pyarrow import ArrowException, parquet

    try:
        yield parquet.ParquetFile(BytesIO(data))
    except InputError:
        raise
    except (ArrowException, OSError, OverflowError, ValueError) as error:
        raise InputError("The Parquet file is damaged or incomplete.") from error


def read_parquet(data: bytes) -> Grid:
    """Its rows, under a row of the columns' names."""
    import pyarrow

    with open_parquet(data) as file:
        check_limit(count := file.metadata.num_rows, "edges")
        # Lists of numbers, such as embeddings, are large and can have no role.
        lists = [leaf for leaf in file.schema if leaf.max_repetition_level]
        unread = {n.path.partition(".")[0]: count for n in lists if n.physical_type != "BYTE_ARRAY"}
        schema = pyarrow.schema(each for each in file.schema_arrow if each.name not in unread)
        table = pyarrow.Table.from_batches(list(read_batches(file, schema.names)), schema)
        table = table.flatten().flatten()  # so that a nested field is a column, as in "source.id"
        columns = [[*map(as_text, cells.to_pylist())] for cells in table.columns]
    rows = [table.column_names, *filter(filled, map(list, zip(*columns, strict=True)))]
    return Grid("Parquet", rows, range(len(rows))).noting(*left_out("the columns", unread))


def read_batches(file: Any, names: list[str]) -> Iterator[Any]:
    """A small file can repeat a long text a million times, so it is unpacked a little at a time."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    chunks = [chunk for chunk in chunks if chunk.path_in_schema.partition(".")[0] in names]
    check_limit(sum(chunk.num_values for chunk in chunks), "cells")
    stored, unpacked = sum(chunk.total_uncompressed_size for chunk in chunks), 0
    check_limit(stored, "bytes of cells")
    rows = 2 * LIMITS["bytes of cells"] // max(stored, 10_000)  # no row is more than is stored
    for batch in file.iter_batches(rows, columns=names):
        check_limit(unpacked := unpacked + batch.nbytes, "bytes of cells")
        yield batch
