"""How much a file may hold."""

from graphinsight_core.errors import InputError

MAX_BYTES = 64_000_000
MAX_NODES = 1_500_000
MAX_EDGES = 1_500_000
MAX_COLUMNS = 20_000
MAX_DEPTH = 100
# XML elements, JSON objects and the like: each costs far more memory than its few bytes.
MAX_ELEMENTS = 6_000_000
MAX_WORKBOOK_BYTES = 200_000_000


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"The file has more than {limit:,} {things}, which is the limit.")


def check_bytes(count: int, limit: int = MAX_BYTES, what: str = "The file") -> None:
    if count > limit:
        raise InputError(f"{what} is larger than the limit of {limit // 1_000_000} MB.")


def check_depth(depth: int) -> None:
    check_count(depth, MAX_DEPTH, "levels of nesting")
