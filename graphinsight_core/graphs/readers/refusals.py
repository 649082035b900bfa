"""How much a file may hold, and putting parts of one into one-line messages."""

from collections.abc import Sequence

from graphinsight_core.errors import InputError

MAX_BYTES = 64_000_000
MAX_NODES = 1_500_000
MAX_EDGES = 1_500_000
MAX_COLUMNS = 20_000
MAX_DEPTH = 100
# XML elements, JSON objects and the like: each costs far more memory than its few bytes.
MAX_ELEMENTS = 6_000_000
MAX_WORKBOOK_BYTES = 200_000_000
_LONGEST_QUOTE = 40
_LONGEST_LIST = 8


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than {limit:,} {things}, which is the limit.")


def check_bytes(count: int, limit: int = MAX_BYTES, what: str = "The file") -> None:
    if count > limit:
        raise InputError(f"{what} is larger than the limit of {limit // 1_000_000} MB.")


def check_depth(depth: int) -> None:
    check_count(depth, MAX_DEPTH, "levels of nesting")


def quoted(text: str) -> str:
    shown = "".join(c if c.isprintable() else " " for c in text[:_LONGEST_QUOTE])
    return f"“{shown}{'…' if len(text) > _LONGEST_QUOTE else ''}”"


def listed(texts: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, texts[:_LONGEST_LIST]))
    return shown + (", …" if len(texts) > _LONGEST_LIST else "")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
