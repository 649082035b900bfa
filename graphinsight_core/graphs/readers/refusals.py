"""How much a file may hold, and putting parts of one into one-line messages."""

from collections.abc import Mapping, Sequence

from graphinsight_core.errors import InputError
from graphinsight_core.graphs.summary import counted

MAX_BYTES = 64_000_000
LIMITS = {
    "bytes": MAX_BYTES,
    "bytes when unpacked": MAX_BYTES,
    "bytes of cells": 200_000_000,  # in a workbook or a Parquet file, when unpacked
    "nodes": 1_500_000,
    "edges": 1_500_000,
    "lines": 6_000_000,
    "columns": 20_000,
    "cells": 30_000_000,
    "characters in one cell": 1_000_000,
    "elements, objects and lists": 6_000_000,  # each costs far more memory than its few bytes
}


def check_limit(count: int, things: str) -> None:
    if count > LIMITS[things]:
        raise InputError(f"The file has more than {LIMITS[things]:,} {things}, which is the limit.")


def quoted(text: str, longest: int = 40) -> str:
    shown = "".join(c if c.isprintable() else " " for c in text[:longest])
    return f"“{shown}{'…' if len(text) > longest else ''}”"


def listed(texts: Sequence[str], most: int = 8) -> str:
    return ", ".join(map(quoted, texts[:most])) + (", …" if len(texts) > most else "")


def left_out(whose: str, counts: Mapping[str, int]) -> list[str]:
    """The note that names these parts of a file, each with its count; or no note."""
    items = [f"{quoted(name)} ({counted(count, 'value')})" for name, count in counts.items()]
    return [f"Left out of {whose}: {', '.join(items)}."] if items else []
